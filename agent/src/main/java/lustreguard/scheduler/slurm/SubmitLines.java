package lustreguard.scheduler.slurm;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import lustreguard.scheduler.Commands;
import lustreguard.text.Text;
import lustreguard.time.Deadline;

/** The command lines that jobs were submitted with, by their ids, where Slurm can show them. */
record SubmitLines(Commands commands) {
  private static final int LONGEST = 16 * 1024;
  private static final String LABEL = "   SubmitLine=";
  // One process for all. "show hostnames" prints its argument, which here parts the answers.
  private static final String SHOW_EACH =
      "for job; do echo \"show hostnames $MARK$job\"; echo \"show job $job\"; done | \"$0\"";

  /** From 25.11. Empty for an older Slurm, at the cost of one request. */
  Map<String, String> fromController(List<String> ids, Deadline deadline) throws IOException {
    Map<String, String> first = show(ids.subList(0, 1), deadline);
    return first.isEmpty() || ids.size() == 1 ? first : show(ids, deadline);
  }

  private Map<String, String> show(List<String> ids, Deadline deadline) throws IOException {
    String mark = "x" + SlurmQueue.secret().replace("@", "") + "x";
    List<String> arguments =
        new ArrayList<>(List.of("-c", SHOW_EACH, commands.require("scontrol").toString()));
    arguments.addAll(ids);
    Map<String, String> lines = new HashMap<>();
    AtomicReference<String> job = new AtomicReference<>("");
    commands.with("MARK", mark).stream(
        deadline,
        "sh",
        arguments,
        line -> {
          if (line.contains(mark)) {
            job.set(line.substring(line.indexOf(mark) + mark.length()).strip());
          } else if (line.startsWith(LABEL)) {
            lines.putIfAbsent(job.get(), Text.shorten(line.substring(LABEL.length()), LONGEST));
          }
        });
    return lines;
  }

  /** Wherever the cluster keeps accounts. */
  Map<String, String> fromAccounting(List<String> ids, Deadline deadline) throws IOException {
    String delimiter = SlurmQueue.secret();
    Map<String, String> lines = new HashMap<>();
    commands.stream(
        deadline,
        "sacct",
        List.of(
            "--noheader",
            "--parsable2",
            "--allocations",
            "--allusers",
            "--delimiter=" + delimiter,
            "--format=JobIDRaw,SubmitLine",
            "--jobs=" + String.join(",", ids)),
        line -> {
          int end = line.indexOf(delimiter);
          if (end > 0 && ids.contains(line.substring(0, end))) {
            lines.put(
                line.substring(0, end),
                Text.shorten(line.substring(end + delimiter.length()), LONGEST));
          }
        });
    return lines;
  }
}
