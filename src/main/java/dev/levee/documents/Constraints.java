package dev.levee.documents;

import dev.levee.http.Problem;
import dev.levee.mysql.MysqlError;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The rules that MySQL holds rows to: Levee's own, and any that a DBA has added. */
public final class Constraints {
  /** How Levee's triggers word a refusal. */
  private static final Pattern COMPLAINT = Pattern.compile("(\\w+) (must .*)");

  private Constraints() {}

  /** The refusal for a command that broke a rule. Any other failure stays as it is. */
  public static Throwable explain(Throwable failure) {
    if (!(failure instanceof MysqlError error) || !error.isRefusal()) {
      return failure;
    }
    String rule =
        error
            .brokenCheck()
            .orElse("It breaks a constraint or a trigger (error " + error.code() + ").");
    Matcher complaint = COMPLAINT.matcher(rule);
    return complaint.matches()
        ? Problem.invalid(complaint.group(1), complaint.group(2))
        : new Problem(422, "invalid", "The database refuses this. " + rule);
  }
}
