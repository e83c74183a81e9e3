/**
 * Real MySQL, Redis and packaged pods as child processes on loopback, for tests that see Levee from
 * outside. Start from {@link dev.levee.stack.Stack}.
 */
package dev.levee.stack;
