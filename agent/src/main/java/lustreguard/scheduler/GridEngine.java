package lustreguard.scheduler;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import lustreguard.linux.AtomicFile;
import lustreguard.record.Closure;
import lustreguard.text.Text;
import lustreguard.time.Deadline;

/**
 * Disables the host's queues and reschedules their jobs. A disabled queue carries no reason, so the
 * agent leaves one in a file that outlives a reboot.
 */
record GridEngine(Commands commands, String node, Path disabledQueues) implements Scheduler {
  private static final Pattern QUEUE = Pattern.compile("[^\\s@-][^\\s@]*@\\S+");
  private static final Pattern REQUEUED =
      Pattern.compile("Pushed rescheduling of (?:job|job-array task|task) (\\d+(?:\\.\\d+)?)");
  private static final Pattern REFUSED =
      Pattern.compile("(\\d+(?:\\.\\d+)?) (?:is|can't|cannot) [^\\n]*(?:restartable|rescheduled)");

  @Override
  public Closure close(String reason, Deadline deadline) throws IOException {
    String all = "*@" + node;
    List<String> open = new ArrayList<>(queues(commands.output(deadline, "qselect", "-q", all)));
    if (open.isEmpty()) {
      throw new IOException("Grid Engine has no queue on " + node);
    }
    // qselect fails when nothing matches.
    open.removeAll(queues(commands.run(deadline, "qselect", "-qs", "d", "-q", all).output()));
    String note = "";
    if (!open.isEmpty()) {
      note = remember(open, reason);
      commands.output(deadline, "qmod", "-d", String.join(",", open));
    }
    // Its exit status is 0 even for a job that may not be rerun.
    String answer = commands.run(deadline, "qmod", "-rq", all).output();
    Stream<Closure.Job> jobs =
        Stream.concat(
            REQUEUED.matcher(answer).results().map(job -> new Closure.Job(job.group(1), true)),
            REFUSED.matcher(answer).results().map(job -> new Closure.Job(job.group(1), false)));
    return new Closure("gridengine", true, note, jobs.distinct().toList());
  }

  private String remember(List<String> queues, String reason) {
    try {
      Set<String> all = new TreeSet<>(queues);
      all.addAll(remembered());
      Files.createDirectories(disabledQueues.resolveSibling(""));
      AtomicFile.write(
          disabledQueues, MARK + " " + reason + "\n" + String.join("\n", all) + "\n", "rw-r--r--");
      return "";
    } catch (IOException e) {
      return "its queues must be enabled by hand, since they cannot be noted: " + Text.reason(e);
    }
  }

  @Override
  public boolean wasClosedByAgent(Deadline deadline) throws IOException {
    return !remembered().isEmpty();
  }

  @Override
  public void reopen(Deadline deadline) throws IOException {
    commands.output(deadline, "qmod", "-e", String.join(",", remembered()));
    Files.delete(disabledQueues);
  }

  private List<String> remembered() throws IOException {
    return Files.exists(disabledQueues) ? queues(Files.readString(disabledQueues)) : List.of();
  }

  private static List<String> queues(String lines) {
    return lines.lines().map(String::strip).filter(line -> QUEUE.matcher(line).matches()).toList();
  }
}
