package lustreguard.check;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import lustreguard.linux.LocalPaths;
import lustreguard.linux.Mount;
import lustreguard.linux.MountTable;
import lustreguard.linux.SharedDirectory;
import lustreguard.publish.NoteKind;
import lustreguard.publish.ReportDirectory;
import lustreguard.settings.WebhookOptions;
import lustreguard.text.Text;
import lustreguard.work.ThreadPools;

/** Whether what the agent sends off would arrive. It writes as the agent does, and cleans up. */
public record OutputCheck(MountTable own, ThreadPools pools) {
  private static final String TRIAL = ".lustre-guard-check-";

  public List<Finding> ofReportDirectory(Path directory) {
    Optional<String> failure = attempt(() -> tryReportDirectory(directory));
    if (failure.isPresent()) {
      return List.of(
          Finding.problem(
              "records",
              "cannot write in " + directory + ", so every record would be lost: " + failure.get(),
              "mount its share read-write, make room on it, and let root write there: NFS needs no_root_squash, or a directory that is open to the squashed user"));
    }
    List<Finding> findings = new ArrayList<>();
    findings.add(
        Finding.ok("records", "a trial file for " + directory + " was written and removed"));
    Path notes = directory.resolve(NoteKind.DIRECTORY);
    attempt(() -> tryNotes(directory))
        .ifPresent(
            cause ->
                findings.add(
                    Finding.problem(
                        "records",
                        "cannot write in "
                            + notes
                            + ", so a node that dies would leave no trace: "
                            + cause,
                        "make it a directory that root can write to")));
    if (own.containing(LocalPaths.resolve(own, directory.toString()))
        .filter(Mount::isLocal)
        .isPresent()) {
      findings.add(
          Finding.warning(
              "records",
              directory + " is on this VM's own disk, so its records would go with the VM",
              "unless this node is the file server, mount the share, or correct report-dir"));
    }
    return findings;
  }

  /** Only a warning, since the node is as safe without its metrics. */
  public List<Finding> ofMetricsFile(Path file) {
    return attempt(() -> writeIn(file.resolveSibling("")))
        .or(
            () ->
                Optional.of("its name does not end in .prom")
                    .filter(unused -> !file.toString().endsWith(".prom")))
        .map(
            failure ->
                Finding.warning(
                    "metrics",
                    "node_exporter would not get " + file + ": " + failure,
                    "make metrics-file a .prom file in its textfile directory"))
        .stream()
        .toList();
  }

  public static List<Finding> ofWebhook(WebhookOptions webhook) {
    return webhook.mayGoUnseen()
        ? List.of(
            Finding.warning(
                "webhook",
                "it may be one of Teams, which shows only cards, but the format is "
                    + Text.label(webhook.format()),
                "if it is, set webhook-format = teams"))
        : List.of();
  }

  /** Why it failed, if it did. */
  private Optional<String> attempt(Callable<Boolean> write) {
    try {
      pools.side().start(write).get(pools.clock().afterMillis(5000));
      return Optional.empty();
    } catch (IOException e) {
      // Without the trial file's name.
      return Optional.of(Text.reason(e).replaceFirst("^.*/" + TRIAL + "\\w+: ", ""));
    }
  }

  private static boolean tryReportDirectory(Path directory) throws IOException {
    if (!Files.exists(directory, NOFOLLOW_LINKS)) {
      return writeIn(directory);
    }
    try (SharedDirectory top = new ReportDirectory(directory).open()) {
      return writeIn(top);
    }
  }

  private static boolean tryNotes(Path directory) throws IOException {
    if (!Files.exists(directory.resolve(NoteKind.DIRECTORY), NOFOLLOW_LINKS)) {
      return true;
    }
    try (SharedDirectory top = SharedDirectory.create(directory);
        SharedDirectory notes = top.createChild(NoteKind.DIRECTORY)) {
      return writeIn(notes);
    }
  }

  /** A directory that the agent would have to make is tried in the nearest that exists. */
  private static boolean writeIn(Path directory) throws IOException {
    Path existing = directory;
    while (!Files.exists(existing, NOFOLLOW_LINKS) && existing.getParent() != null) {
      existing = existing.getParent();
    }
    try (SharedDirectory nearest = SharedDirectory.create(existing)) {
      return writeIn(nearest);
    }
  }

  private static boolean writeIn(SharedDirectory directory) throws IOException {
    String trial = TRIAL + Long.toHexString(ThreadLocalRandom.current().nextLong());
    directory.write(trial, "lustre-guard check was here, and should have removed this.\n");
    directory.remove(trial);
    return true;
  }
}
