package lustreguard.scheduler;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import lustreguard.record.Closure;
import lustreguard.text.Text;
import lustreguard.time.Deadline;
import lustreguard.work.Task;
import lustreguard.work.Workers;

/** Takes the node offline, and reruns its jobs one by one, never by force. */
record OpenPbs(Commands commands, String node, Workers threads) implements Scheduler {
  // "12.server/0" or "13[4].server/1". A whole array, "13[].server", must not match.
  private static final Pattern JOB =
      Pattern.compile("(\\d+(?:\\[\\d+\\])?(?:\\.[\\w.-]+)?)(?:/.*)?");
  private static final int MOST_AT_ONCE = 16;
  static final String UNFINISHED = "not every qrerun finished";

  @Override
  public Closure close(String reason, Deadline deadline) throws IOException {
    boolean offline = isOffline(show(deadline));
    if (!offline) {
      commands.output(deadline, "pbsnodes", "-o", "-C", MARK + " " + reason, node);
    }
    // Read again: a job may have started before the node went offline.
    List<String> ids =
        Arrays.stream(show(deadline).getOrDefault("jobs", "").split(","))
            .map(entry -> JOB.matcher(entry.strip()))
            .filter(Matcher::matches)
            .map(job -> job.group(1))
            .distinct()
            .toList();
    Queue<String> pending = new ConcurrentLinkedQueue<>(ids);
    Map<String, Boolean> requeued = new ConcurrentHashMap<>();
    List<Task<Boolean>> workers = new ArrayList<>();
    while (workers.size() < Math.min(MOST_AT_ONCE, ids.size())) {
      workers.add(
          threads.start(
              () -> {
                for (String id; (id = pending.poll()) != null; ) {
                  requeued.put(id, commands.run(deadline, "qrerun", id).succeeded());
                }
                return true;
              }));
    }
    String note = offline ? "it was offline already" : "";
    for (Task<Boolean> worker : workers) {
      try {
        worker.get(deadline);
      } catch (IOException e) {
        note = UNFINISHED + ": " + Text.reason(e);
      }
    }
    return new Closure(
        "openpbs",
        true,
        note,
        ids.stream().map(id -> new Closure.Job(id, requeued.getOrDefault(id, false))).toList());
  }

  @Override
  public boolean wasClosedByAgent(Deadline deadline) throws IOException {
    Map<String, String> attributes = show(deadline);
    return isOffline(attributes) && attributes.getOrDefault("comment", "").startsWith(MARK);
  }

  @Override
  public void reopen(Deadline deadline) throws IOException {
    commands.output(deadline, "pbsnodes", "-r", "-C", "", node);
  }

  private static boolean isOffline(Map<String, String> attributes) {
    return Arrays.asList(attributes.getOrDefault("state", "").split(",\\s*")).contains("offline");
  }

  private Map<String, String> show(Deadline deadline) throws IOException {
    Map<String, String> attributes = new HashMap<>();
    for (String line : commands.output(deadline, "pbsnodes", node).split("\n", -1)) {
      String[] pair = line.split(" = ", 2);
      if (pair.length == 2) {
        // A host with several vnodes lists each one's jobs.
        attributes.merge(pair[0].strip(), pair[1].strip(), (first, second) -> first + "," + second);
      }
    }
    return attributes;
  }
}
