package lustreguard.trial;

import static java.util.stream.Collectors.joining;

import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** Prints a row as each run ends, and at last the worst of each cell's runs, as Markdown. */
final class Table {
  private static final String RUN = "%-18s %-8s %-8s ";
  private static final String ROW = RUN + "%10s  %-20s %7s %9s %10s %10s %7s %10s %7s %6s  %s%n";
  private static final String HEADINGS =
      "Scenario,Client,Handler,Unwritten,Outcome,After,Stall,Written,Lost,Damaged,Given up,Exports,Took,Verdict";

  private final Options options;
  private final PrintStream out;
  private final Map<Run, List<Measurement>> measurements = new HashMap<>();

  Table(Options options, PrintStream out) {
    this.options = options;
    this.out = out;
  }

  void printHeadings() {
    out.printf(ROW, (Object[]) HEADINGS.split(",", -1));
  }

  synchronized void add(Run run, Measurement found, Duration took, String verdict) {
    measurements.computeIfAbsent(run, unused -> new ArrayList<>()).add(found);
    Aftermath after = found.aftermath();
    out.printf(
        ROW,
        run.scenario().name,
        run.client(),
        run.handler().name(),
        found.death().unwritten(),
        found.outcome(),
        seconds(found.death().lived(), 1),
        stall(after.stall()),
        after.written(),
        after.lost(),
        after.smallFilesDamaged(),
        found.abandoned(),
        after.exports(),
        seconds(took, 0),
        (verdict + " " + found.remark()).strip());
  }

  synchronized void addFailure(Run run, String log, String message) {
    out.printf(
        RUN + "FAILED (%s)%n%s",
        run.scenario().name,
        run.client(),
        run.handler().name(),
        log,
        message.indent(4));
  }

  synchronized void printSummary() {
    out.printf("%nThe worst of the runs, on %s:%n%n", String.join(" / ", options.clients()));
    out.println(
        "| Scenario | Handler | Runs | After | Stall | Lost | Damaged | Given up | Exports |");
    out.println("|---".repeat(9) + "|");
    for (Scenario scenario : options.scenarios()) {
      for (Handler handler : options.handlers()) {
        List<List<Measurement>> cell =
            options.clients().stream()
                .map(client -> new Run(scenario, handler, client))
                .map(run -> measurements.getOrDefault(run, List.of()))
                .toList();
        out.println(
            Stream.of(
                    "`" + scenario.name + "`",
                    handler.name(),
                    sideBySide(cell, runs -> String.valueOf(runs.size())),
                    worst(cell, run -> run.death().lived(), time -> seconds(time, 1)),
                    worst(cell, run -> run.aftermath().stall(), this::stall),
                    worst(cell, run -> run.aftermath().lost(), Table::bytes),
                    worst(cell, run -> run.aftermath().smallFilesDamaged(), String::valueOf),
                    worst(cell, Measurement::abandoned, Table::bytes),
                    worst(cell, run -> run.aftermath().exports(), String::valueOf))
                .collect(joining(" | ", "| ", " |")));
      }
    }
  }

  private static <T extends Comparable<T>> String worst(
      List<List<Measurement>> cell, Function<Measurement, T> figure, Function<T, String> text) {
    return sideBySide(
        cell,
        runs -> runs.stream().map(figure).max(Comparator.naturalOrder()).map(text).orElse("-"));
  }

  /** One figure, where the clients agree. */
  private static String sideBySide(
      List<List<Measurement>> cell, Function<List<Measurement>, String> text) {
    List<String> texts = cell.stream().map(text).toList();
    return texts.stream().distinct().count() == 1 ? texts.get(0) : String.join(" / ", texts);
  }

  private String stall(Duration time) {
    Duration patience = options.patience();
    return time.compareTo(patience) >= 0 ? "over " + seconds(patience, 0) : seconds(time, 2);
  }

  private static String bytes(long count) {
    if (count >= 1 << 20) {
      return String.format(Locale.ROOT, "%.1f MiB", count / 1048576.0);
    }
    return count == 0 ? "0" : String.format(Locale.ROOT, "%,d B", count);
  }

  private static String seconds(Duration time, int decimals) {
    return String.format(Locale.ROOT, "%." + decimals + "f s", time.toMillis() / 1000.0);
  }
}
