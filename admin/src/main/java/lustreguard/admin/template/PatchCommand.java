package lustreguard.admin.template;

import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import lustreguard.record.Version;
import lustreguard.text.Failure;
import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code template patch}. */
@Command(
    name = "patch",
    mixinStandardHelpOptions = true,
    description = {
      "Add lustre-guard to a cluster template, upgrade it, or migrate from cyclecloud-amlfs.",
      "Prints the patched template, and lists the changes on standard error."
    })
@SuppressWarnings("NullAway.Init") // picocli fills the fields.
final class PatchCommand implements Callable<Integer> {
  @picocli.CommandLine.Spec private CommandSpec command;

  @Parameters(paramLabel = "FILE", description = "The cluster template.")
  private Path path;

  @Option(
      names = {"-i", "--in-place"},
      description = "Replace FILE, atomically, instead of printing.")
  private boolean inPlace;

  @Option(
      names = "--timeout",
      paramLabel = "MINUTES",
      description =
          "TerminateNotificationTimeout of every node and node array, 5 to 15. "
              + "Default: keep the template's, and add 5m where there is none.")
  private @Nullable String timeout;

  // Bytes, not picocli's writer: the template keeps its own encoding.
  private final PrintStream out;

  PatchCommand() {
    this(System.out);
  }

  PatchCommand(PrintStream out) {
    this.out = out;
  }

  @Override
  public Integer call() {
    Patcher patcher =
        new Patcher(Version.current(), Optional.ofNullable(timeout).map(PatchCommand::period));
    if (inPlace && Files.exists(path) && !Files.isRegularFile(path)) {
      throw Failure.usage(path + ": --in-place needs a regular file");
    }
    TemplateFile file = TemplateFile.read(path);
    Patcher.Result result = patcher.patch(file.template());
    byte[] content = file.source().with(result.template().text()).encode();
    if (content.length > Source.MAX_BYTES) {
      throw Failure.usage(path + ": the patched template would pass 10 MiB");
    }

    if (!inPlace) {
      out.writeBytes(content);
      if (out.checkError()) {
        throw Failure.of("cannot write to standard output: is the disk full, or the pipe closed?");
      }
    } else if (!result.changes().isEmpty()) {
      file.replace(content).forEach(this::tell);
    }
    (result.changes().isEmpty() ? List.of("nothing to change") : result.changes())
        .forEach(this::tell);

    boolean gaps = tellRemainingGaps(result.template());
    if (!result.changes().isEmpty()) {
      nextSteps(result.template())
          .forEach(line -> command.commandLine().getErr().println(Text.escape(line)));
    }
    return gaps ? 1 : 0;
  }

  private List<String> nextSteps(Template template) {
    String file = inPlace ? Text.shellWord(path.toString()) : "PATCHED_FILE";
    List<String> lines = new ArrayList<>();
    lines.add("Next, upload the project to your locker. Then, for new clusters:");
    lines.add("  cyclecloud import_template -f " + file + " --force");
    lines.add(
        "That does not change a cluster that exists. For one called NAME, first terminate the nodes");
    lines.add("of each array whose notification changed, then:");
    lines.add("  cyclecloud export_parameters NAME > parameters.json");
    for (Cluster cluster : template.clusters()) {
      lines.add(
          "  cyclecloud import_cluster NAME -c %s -f %s -p parameters.json --force%s"
              .formatted(
                  Text.shellWord(cluster.section().name()),
                  file,
                  template.clusters().size() > 1 ? "  # if it is of this type" : ""));
    }
    lines.add("Nodes that start after that have the change.");
    return lines;
  }

  /** Names each gap once, with the first node that has it. */
  private boolean tellRemainingGaps(Template template) {
    Set<String> told = new HashSet<>();
    for (Verdict verdict : new Checker(Version.current()).check(template)) {
      for (String gap : verdict.gaps()) {
        if (told.add(gap)) {
          tell(
              "a gap remains in %s: %s"
                  .formatted(verdict.title(), gap.replace(Checker.PATCH, "; mend it by hand")));
        }
      }
    }
    return !told.isEmpty();
  }

  private static NoticePeriod period(String text) {
    return NoticePeriod.parse(text)
        .orElseThrow(
            () ->
                Failure.usage(
                    "--timeout takes whole minutes from 5 to 15, such as 5m, not "
                        + Text.quote(text)));
  }

  private void tell(String words) {
    command.commandLine().getErr().println(Text.escape(path + ": " + words));
  }
}
