/**
 * Levee on a bad day. {@link dev.levee.faults.Round} runs one {@link dev.levee.faults.Fault} under
 * mixed traffic and checks the recorded history; the other tests each stage one known failure.
 */
package dev.levee.faults;
