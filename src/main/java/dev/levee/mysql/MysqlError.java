package dev.levee.mysql;

import dev.levee.base.Unavailable;
import io.vertx.mysqlclient.MySQLException;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** MySQL refused a statement. Its own words may quote a row, so they stay out of the message. */
public final class MysqlError extends Unavailable {
  private static final int NULL_NOT_ALLOWED = 1048;
  private static final int DUPLICATE_KEY = 1062;
  private static final int SYNTAX = 1064;
  private static final int LOCK_TIMEOUT = 1205;
  private static final int DEADLOCK = 1213;

  private static final int NO_SUCH_PROCEDURE = 1305;
  private static final int OUT_OF_TIME = 3024;
  private static final int LOCKED = 3572;
  private static final int CHECK_FAILED = 3819;

  /**
   * Read-only by an option, by InnoDB's, by default and on Aurora. Levee's own check of the primary
   * gives 1290.
   */
  private static final Set<Integer> NOT_PRIMARY = Set.of(1290, 1015, 1792, 1836);

  /**
   * A value that is cut, wrong, missing or refused by a trigger, whose SQLSTATE does not say so.
   */
  private static final Set<Integer> BAD_VALUE = Set.of(1265, 1364, 1366, 1644, CHECK_FAILED);

  /** Syntax, names, and numbers of columns, rows or arguments. */
  private static final Set<Integer> FAULTY =
      Set.of(1052, 1054, SYNTAX, 1136, 1241, 1242, 1267, 1318);

  /** Data, integrity, and a trigger's own refusal. */
  private static final Pattern REFUSING_STATE = Pattern.compile("(22|23|45)...");

  private static final Pattern PRIMARY_KEY = Pattern.compile(" for key '\\w+\\.PRIMARY'");

  private final int code;
  private final String state;
  private final String words;

  MysqlError(MySQLException refusal) {
    super("MySQL could not do the work (error " + refusal.getErrorCode() + ").");
    code = refusal.getErrorCode();
    state = String.valueOf(refusal.getSqlState());
    // The client wraps the server's message in braces, with the codes.
    words =
        String.valueOf(refusal.getMessage())
            .replaceFirst("(?s)^\\{errorMessage=(.*), errorCode=.*}$", "$1");
  }

  public int code() {
    return code;
  }

  /** Another transaction got there first; running this one again will see its work. */
  public boolean isLostRace() {
    return code == DEADLOCK || (code == DUPLICATE_KEY && PRIMARY_KEY.matcher(words).find());
  }

  /** MySQL is well, and a row broke one of its table's rules. */
  public boolean isRefusal() {
    return !isLostRace()
        && !isNotPrimary()
        && (BAD_VALUE.contains(code) || REFUSING_STATE.matcher(state).matches());
  }

  /** Whether a row has the value of another in this unique key, named as {@code table.key}. */
  public boolean isDuplicateIn(String key) {
    return code == DUPLICATE_KEY && words.endsWith(" for key '" + key + "'");
  }

  public boolean isNullIn(String column) {
    return code == NULL_NOT_ALLOWED && words.contains("'" + column + "'");
  }

  /** The rule that a row broke, if MySQL names it without quoting the row. */
  public Optional<String> brokenCheck() {
    return code == CHECK_FAILED ? Optional.of(words) : Optional.empty();
  }

  /** The statement passed a time limit of its own. */
  public boolean isOutOfTime() {
    return code == OUT_OF_TIME;
  }

  public boolean isLocked() {
    return code == LOCK_TIMEOUT || code == LOCKED;
  }

  public boolean isMissingProcedure() {
    return code == NO_SUCH_PROCEDURE;
  }

  boolean isNotPrimary() {
    return NOT_PRIMARY.contains(code);
  }

  boolean isFault() {
    return FAULTY.contains(code);
  }

  /** What an operator should read of a failure. */
  public static String explain(Throwable failure) {
    return failure instanceof MysqlError error
            && error.code != DUPLICATE_KEY
            && !error.isRefusal()
            && error.code != SYNTAX
        ? error.words
        : String.valueOf(failure.getMessage());
  }
}
