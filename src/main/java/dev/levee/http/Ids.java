package dev.levee.http;

/** The rule for the ids that clients choose. */
public final class Ids {
  private static final int LONGEST = 64;

  /** What a decoder leaves of bytes that are not UTF-8. */
  private static final int REPLACEMENT = 0xFFFD;

  private Ids() {}

  public static String check(String field, String id) {
    if (!isValid(id)) {
      throw Problem.invalid(
          field,
          "must be 1 to 64 characters, with no control character, no / and no space at either end, and must not be . or ..");
    }
    return id;
  }

  private static boolean isValid(String id) {
    int length = 0;
    for (int i = 0; i < id.length(); length++) {
      int point = id.codePointAt(i);
      if (Character.isISOControl(point)
          || point == '/'
          || point == REPLACEMENT
          || (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE)) {
        return false;
      }
      i += Character.charCount(point);
    }
    return length >= 1
        && length <= LONGEST
        && !id.startsWith(" ")
        && !id.endsWith(" ")
        && !id.equals(".")
        && !id.equals("..");
  }
}
