package dev.levee.http;

import java.util.Locale;

/** A token that does not pass, and why. */
final class RefusedToken extends RuntimeException {
  enum Reason {
    MALFORMED("it is not a JWT that is signed with an accepted algorithm"),
    EXPIRED("it has expired"),
    UNKNOWN_KEY("its key is not at MP_JWT_VERIFY_PUBLICKEY_LOCATION"),
    SIGNATURE("its signature does not fit the key at MP_JWT_VERIFY_PUBLICKEY_LOCATION"),
    ISSUER("its iss is not MP_JWT_VERIFY_ISSUER"),
    AUDIENCE("its aud names none of MP_JWT_VERIFY_AUDIENCES"),
    CLAIMS("a claim such as exp, iat or sub is missing or wrong, or it is not valid yet");

    final String explanation;

    Reason(String explanation) {
      this.explanation = explanation;
    }

    String label() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  final Reason reason;

  RefusedToken(Reason reason) {
    super(reason.explanation, null, false, false);
    this.reason = reason;
  }
}
