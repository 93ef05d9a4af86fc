package lustreguard.admin.template;

import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import lustreguard.admin.JsonOutput;
import lustreguard.record.Version;
import lustreguard.text.Text;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code template check}. */
@Command(
    name = "check",
    mixinStandardHelpOptions = true,
    description = "Say which nodes and node arrays of a template are protected. Exits 1 on a gap.")
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class CheckCommand implements Callable<Integer> {
  @picocli.CommandLine.Spec private CommandSpec command;

  @Parameters(paramLabel = "FILE", description = "The cluster template.")
  private Path path;

  @Option(names = "--json", description = "Report as JSON.")
  private boolean json;

  @Override
  public Integer call() throws JsonProcessingException {
    List<Verdict> verdicts =
        new Checker(Version.current()).check(TemplateFile.read(path).template());
    boolean allProtected = verdicts.stream().allMatch(Verdict::isProtected);
    PrintWriter out = command.commandLine().getOut();
    if (json) {
      JsonOutput.print(CheckJson.of(verdicts), out);
    } else {
      lines(verdicts).forEach(line -> out.println(Text.escape(line)));
    }
    return allProtected ? 0 : 1;
  }

  private static List<String> lines(List<Verdict> verdicts) {
    List<String> lines = new ArrayList<>();
    Section cluster = null;
    for (Verdict verdict : verdicts) {
      if (!verdict.cluster().equals(cluster)) {
        cluster = verdict.cluster();
        lines.add("cluster " + cluster.name());
      }
      lines.add(
          "  " + verdict.title() + (verdict.isProtected() ? ": protected" : ": NOT protected"));
      verdict.gaps().forEach(gap -> lines.add("    GAP   " + gap));
      verdict.covered().forEach(fact -> lines.add("    ok    " + fact));
      verdict.notes().forEach(note -> lines.add("    note  " + note));
      verdict.unevaluated().forEach(open -> lines.add("    ?     not evaluated: " + open));
    }
    lines.add(
        "Not evaluated: the values that a cluster was saved with. The form's defaults stand in for them.");
    long safe = verdicts.stream().filter(Verdict::isProtected).count();
    lines.add("Protected: " + safe + " of " + verdicts.size() + ".");
    return lines;
  }
}
