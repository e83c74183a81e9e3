package dev.levee.mysql;

import dev.levee.base.Unavailable;
import io.vertx.mysqlclient.MySQLException;
import java.util.regex.Pattern;

/** MySQL refused a statement. Its own words may quote a row, so they stay out of the message. */
public final class MysqlError extends Unavailable {
  private static final int NULL_NOT_ALLOWED = 1048;
  private static final int DUPLICATE_KEY = 1062;
  private static final int SYNTAX = 1064;
  private static final int LOCK_TIMEOUT = 1205;
  private static final int DEADLOCK = 1213;
  private static final int READ_ONLY = 1290;
  private static final int NO_SUCH_PROCEDURE = 1305;
  private static final int LOCKED = 3572;

  private static final Pattern PRIMARY_KEY = Pattern.compile(" for key '\\w+\\.PRIMARY'");

  private final int code;
  private final String words;

  MysqlError(MySQLException refusal) {
    super("MySQL could not do the work (error " + refusal.getErrorCode() + ").");
    code = refusal.getErrorCode();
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

  /** A row broke a unique key or a NOT NULL column. */
  public boolean isConflict() {
    return !isLostRace() && (code == DUPLICATE_KEY || code == NULL_NOT_ALLOWED);
  }

  public boolean isLocked() {
    return code == LOCK_TIMEOUT || code == LOCKED;
  }

  public boolean isMissingProcedure() {
    return code == NO_SUCH_PROCEDURE;
  }

  boolean isReadOnly() {
    return code == READ_ONLY;
  }

  /** What an operator should read of a failure. */
  public static String explain(Throwable failure) {
    return failure instanceof MysqlError error
            && error.code != DUPLICATE_KEY
            && error.code != SYNTAX
        ? error.words
        : String.valueOf(failure.getMessage());
  }
}
