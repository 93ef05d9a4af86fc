package lustreguard.report;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import lustreguard.command.CommandLines;
import lustreguard.testing.Fixtures;
import lustreguard.time.Clock;
import picocli.CommandLine;

/** One run of the command, in this JVM. */
record Reading(int status, String out, String err) {
  /** As of the morning, unless the flags say otherwise. */
  static Reading of(Path directory, String... flags) {
    List<String> arguments = new ArrayList<>(List.of(directory.toString()));
    arguments.addAll(List.of(flags));
    if (!arguments.contains("--as-of")) {
      arguments.add("--as-of=" + SyntheticNight.MORNING);
    }
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status =
        CommandLines.configure(new CommandLine(new ReportCommand(Clock.SYSTEM)))
            .setOut(new PrintWriter(out))
            .setErr(new PrintWriter(err))
            .execute(arguments.toArray(String[]::new));
    return new Reading(status, out.toString(), err.toString());
  }

  /** The first word, which must agree with the exit status. */
  String verdict() {
    String word = firstLine().split(":", 2)[0];
    assertThat(status).as(out).isEqualTo(word.equals("Clean") ? 0 : 1);
    return word;
  }

  String firstLine() {
    return out.lines().findFirst().orElseThrow();
  }

  /** Without the line breaks and the columns' padding. */
  String words() {
    return out.replaceAll("\\s+", " ");
  }

  JsonNode json() {
    return Fixtures.json(out);
  }

  List<String> names(String list) {
    return json().path(list).findValuesAsText("nodeName");
  }
}
