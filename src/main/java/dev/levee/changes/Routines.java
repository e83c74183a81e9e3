package dev.levee.changes;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import com.google.common.io.Resources;
import dev.levee.mysql.Sql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Currency;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The procedures and triggers that this release needs, and what it takes to get them. */
final class Routines {
  /** Of two triggers with the same stem, the later version does the earlier one's work too. */
  private record Name(String stem, int version) {
    private static final Pattern FORM = Pattern.compile("(levee_\\w+)_v(\\d{1,9})");

    static Optional<Name> parse(String name) {
      Matcher parts = FORM.matcher(name);
      return parts.matches()
          ? Optional.of(new Name(parts.group(1), Integer.parseInt(parts.group(2))))
          : Optional.empty();
    }

    Sql drop() {
      return Sql.of("DROP TRIGGER IF EXISTS " + stem + "_v" + version);
    }
  }

  private record Trigger(Name name, String table, Sql create) {}

  private static final Pattern TRIGGER =
      Pattern.compile("EXISTS (\\w+) (?:BEFORE|AFTER) \\w+ ON (\\w+)");

  private final List<Sql> procedures = statements("procedures.sql").map(Sql::of).toList();
  private final List<Trigger> triggers = statements("triggers.sql").map(Routines::trigger).toList();

  /** The tables that have triggers. */
  List<String> tables() {
    return triggers.stream().map(Trigger::table).distinct().toList();
  }

  List<Sql> missingProcedures(List<String> present) {
    return procedures.stream()
        .filter(
            create ->
                present.stream().noneMatch(name -> create.text().contains("EXISTS " + name + "(")))
        .toList();
  }

  /** The statements that would put the triggers right, given each one's table by its name. */
  List<Sql> mending(Map<String, String> present) {
    Map<Name, String> tables = new HashMap<>();
    present.forEach(
        (name, table) -> Name.parse(name).ifPresent(parsed -> tables.put(parsed, table)));
    List<Sql> statements = new ArrayList<>();
    for (Trigger trigger : triggers) {
      List<Sql> retired = new ArrayList<>();
      boolean isInPlace = false;
      for (Name name :
          Sets.filter(tables.keySet(), name -> name.stem().equals(trigger.name().stem()))) {
        if (!trigger.table().equals(tables.get(name))) {
          // RENAME TABLE takes a trigger along.
          statements.add(name.drop());
        } else if (name.version() < trigger.name().version()) {
          retired.add(name.drop());
        } else {
          isInPlace = true;
        }
      }
      if (!isInPlace) {
        statements.add(trigger.create());
      }
      statements.addAll(retired);
    }
    return statements;
  }

  private static Trigger trigger(String create) {
    var names = TRIGGER.matcher(create).results().findFirst().orElseThrow();
    return new Trigger(Name.parse(names.group(1)).orElseThrow(), names.group(2), Sql.of(create));
  }

  private static Stream<String> statements(String file) {
    String currencies =
        Currency.getAvailableCurrencies().stream()
            .map(Currency::getCurrencyCode)
            .sorted()
            .collect(Collectors.joining(","));
    try {
      return Splitter.on("//")
          .trimResults()
          .omitEmptyStrings()
          .splitToStream(
              Resources.toString(Resources.getResource("db/routines/" + file), UTF_8)
                  .replace("${currencies}", currencies));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
