package lustreguard.scheduler.openpbs;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import lustreguard.scheduler.Answer;
import lustreguard.scheduler.Commands;
import lustreguard.text.Text;
import lustreguard.time.Deadline;
import org.jspecify.annotations.Nullable;

/** Runs qrerun, which returns only when its job has ended, so that each job needs its own. */
final class Reruns {
  private static final String RERUN_EACH =
      "for job; do { said=$(\"$0\" \"$job\" 2>&1); echo answer $? \"$job\" \"$said\"; } & done; wait";
  private static final Pattern ANSWER = Pattern.compile("answer (\\d+) (\\S+) ?(.*)");
  // The server's own limit is 45 s, unless the site has changed it.
  private static final Duration LONGEST = Duration.ofMinutes(5);
  private static final Duration FOR_A_REFUSAL = Duration.ofMillis(100);

  private final Commands commands;
  private final Set<String> underway = ConcurrentHashMap.newKeySet();
  private final Map<String, Answer> answers = new ConcurrentHashMap<>();
  private final AtomicReference<@Nullable String> complaint = new AtomicReference<>();

  Reruns(Commands commands) {
    this.commands = commands;
  }

  /** Leaves them running, and gives the answers that there are so far. The queue shows the rest. */
  Map<String, Answer> start(List<String> ids, Deadline deadline) throws IOException {
    List<String> arguments =
        new ArrayList<>(List.of("-c", RERUN_EACH, commands.require("qrerun").toString()));
    List<String> fresh =
        ids.stream().filter(id -> !answers.containsKey(id) && underway.add(id)).toList();
    if (arguments.addAll(fresh)) {
      commands
          .pools()
          .side()
          .start(
              () -> {
                try {
                  return commands.stream(deadline.plus(LONGEST), "sh", arguments, this::note);
                } finally {
                  fresh.forEach(underway::remove);
                }
              })
          .result(deadline.clock().after(FOR_A_REFUSAL));
    }
    String failure = complaint.getAndSet(null);
    if (failure != null) {
      throw new IOException(failure);
    }
    Map<String, Answer> known = new HashMap<>(answers);
    known.keySet().retainAll(ids);
    return known;
  }

  private void note(String line) {
    Matcher answer = ANSWER.matcher(line);
    if (!answer.matches()) {
      return;
    }
    if (answer.group(1).equals("0")) {
      answers.put(answer.group(2), Answer.DONE);
    } else if (answer.group(3).contains("not rerunnable")) {
      answers.put(answer.group(2), Answer.REFUSED);
    } else {
      complaint.set("qrerun exited " + answer.group(1) + ": " + Text.shorten(answer.group(3), 300));
    }
    underway.remove(answer.group(2));
  }
}
