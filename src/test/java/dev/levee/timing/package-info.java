/** Tells a test that was late from one that was wrong. Only the first may be run again. */
package dev.levee.timing;
