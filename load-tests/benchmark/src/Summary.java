import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Prints the benchmark's table and draws its chart. Arguments: rows.txt, chart, runs.txt... */
public final class Summary {
  private static final List<String> COLUMNS =
      List.of("stage", "round", "run", "rate", "p50", "p99", "unexpected", "calls");

  /** A line of rows.txt. */
  private record Row(List<String> cells) {
    String cell(int index) {
      return cells.get(index);
    }

    String stage() {
      return cell(1);
    }

    String figure() {
      return cell(4);
    }

    String must() {
      return cell(6);
    }

    String title() {
      return cell(8);
    }

    boolean isRate() {
      return figure().equals("rate");
    }
  }

  /** One figure for each round. */
  private record Series(String run, double[] rounds) {
    double median() {
      double[] sorted = Arrays.stream(rounds).sorted().toArray();
      return (sorted[sorted.length / 2] + sorted[(sorted.length - 1) / 2]) / 2;
    }

    Series times(double factor) {
      return new Series(run, Arrays.stream(rounds).map(figure -> figure * factor).toArray());
    }

    Series over(Series other) {
      return new Series(
          run,
          IntStream.range(0, rounds.length)
              .mapToDouble(i -> rounds[i] / other.rounds[i])
              .toArray());
    }

    String withSpread() {
      var all = Arrays.stream(rounds).summaryStatistics();
      return "%s (%s to %s)"
          .formatted(number(median()), number(all.getMin()), number(all.getMax()));
    }
  }

  private record Result(Row row, Series levee, Optional<Series> reference) {}

  private final List<String[]> runs = new ArrayList<>();

  public static void main(String[] args) throws IOException {
    Locale.setDefault(Locale.ROOT);
    Summary summary = new Summary();
    for (String file : List.of(args).subList(2, args.length)) {
      lines(file).forEach(line -> summary.runs.add(line.split(" ")));
    }
    List<Result> results =
        lines(args[0]).stream()
            .map(line -> new Row(List.of(line.split(" *\\| *"))))
            .flatMap(row -> summary.result(row).stream())
            .toList();
    System.out.println("| Row | Work | Levee | Reference | Ratio | Must | Aim | |");
    System.out.println("|---|---|--:|--:|--:|--:|--:|---|");
    results.forEach(result -> System.out.println(summary.tableLine(result)));
    Files.writeString(Path.of(args[1]), chart(results));
  }

  private static List<String> lines(String file) throws IOException {
    return Files.readAllLines(Path.of(file)).stream()
        .filter(line -> !line.startsWith("#"))
        .toList();
  }

  private Optional<Series> series(String stage, String run, String column) {
    double[] rounds =
        runs.stream()
            .filter(cells -> cells[0].equals(stage) && cells[2].equals(run))
            .mapToDouble(cells -> Double.parseDouble(cells[COLUMNS.indexOf(column)]))
            .toArray();
    return rounds.length == 0 ? Optional.empty() : Optional.of(new Series(run, rounds));
  }

  private Optional<Result> result(Row row) {
    Optional<Series> best =
        Arrays.stream(row.cell(3).split(" "))
            .flatMap(run -> series(row.stage(), run, row.figure()).stream())
            .max(Comparator.comparing(series -> row.isRate() ? series.median() : -series.median()));
    return series(row.stage(), row.cell(2), row.figure())
        .map(levee -> new Result(row, levee.times(Double.parseDouble(row.cell(5))), best));
  }

  private String tableLine(Result result) {
    Row row = result.row();
    String unit = row.isRate() ? "/s" : row.figure().equals("calls") ? "" : " ms";
    Optional<Series> ratio = result.reference().map(result.levee()::over);
    Optional<Series> judged = row.cell(3).isEmpty() ? Optional.of(result.levee()) : ratio;
    return String.join(
            " | ",
            "",
            row.cell(0),
            row.title(),
            number(result.levee().median()) + unit,
            result
                .reference()
                .map(other -> number(other.median()) + unit + " " + other.run().split("[,:]")[0])
                .orElse(""),
            ratio.map(Series::withSpread).orElse(""),
            row.must().replace(">=", "≥").replace("<=", "≤"),
            row.cell(7),
            judged.map(series -> verdict(row.must(), series.median())).orElse("")
                + unexpected(row, result.levee())
                + result.reference().map(other -> unexpected(row, other)).orElse(""),
            "")
        .strip();
  }

  private static String verdict(String must, double figure) {
    if (must.isEmpty()) {
      return "";
    }
    double bound = Double.parseDouble(must.substring(3));
    return (must.startsWith(">") ? figure >= bound : figure <= bound) ? "met" : "**missed**";
  }

  private String unexpected(Row row, Series of) {
    double count =
        Arrays.stream(series(row.stage(), of.run(), "unexpected").orElseThrow().rounds()).sum();
    return count == 0 ? "" : " (%.0f unexpected from %s)".formatted(count, of.run());
  }

  private static String number(double figure) {
    if (!Double.isFinite(figure)) {
      return "none";
    }
    BigDecimal rounded = BigDecimal.valueOf(figure).round(new MathContext(figure < 1 ? 2 : 3));
    return figure < 1_000 ? rounded.toPlainString() : "%,.0f".formatted(rounded);
  }

  /** A pair of bars for each rate that is compared with another server's, each on its own scale. */
  private static String chart(List<Result> results) {
    StringBuilder marks = new StringBuilder();
    int y = 12;
    for (Result result : results) {
      Series other = result.reference().filter(it -> !it.run().startsWith("levee")).orElse(null);
      if (other != null && result.row().isRate()) {
        double scale = 480 / Math.max(result.levee().median(), other.median());
        marks
            .append(
                "<text x='16' y='%d' font-weight='600'>%s</text>\n"
                    .formatted(y + 14, result.row().title()))
            .append(bar(y + 22, "Levee", "#1f6fb2", result.levee().median(), scale))
            .append(bar(y + 40, other.run().split("[,:]")[0], "#9aa3ab", other.median(), scale));
        y += 68;
      }
    }
    return """
        <svg xmlns='http://www.w3.org/2000/svg' width='680' height='%d' font-family='sans-serif' font-size='13'>
        <title>Answers a second on one core</title>
        <rect width='100%%' height='100%%' fill='white'/>
        %s</svg>
        """
        .formatted(y, marks);
  }

  private static String bar(int y, String name, String colour, double rate, double scale) {
    return """
        <text x='16' y='%d'>%s</text><rect x='90' y='%d' width='%.1f' height='14' fill='%s'/>
        <text x='%.1f' y='%d'>%s/s</text>
        """
        .formatted(y + 12, name, y, rate * scale, colour, 96 + rate * scale, y + 12, number(rate));
  }
}
