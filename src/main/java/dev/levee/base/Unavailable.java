package dev.levee.base;

/** Overload or an outage. The message is fit for a client; the work may still have happened. */
public class Unavailable extends RuntimeException {
  public Unavailable(String message) {
    // No stack trace: an outage throws one of these for each request.
    super(message, null, false, false);
  }
}
