package lustreguard.mockazure;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.Arrays;
import lustreguard.events.Event;
import lustreguard.text.Text;

/** The documented types of event, each with its least notice and the first version to show it. */
public enum EventType {
  FREEZE("Freeze", 900, "2017-03-01", "Host server is undergoing maintenance."),
  REBOOT("Reboot", 900, "2017-03-01", "Virtual machine is going to be restarted."),
  REDEPLOY("Redeploy", 600, "2017-03-01", "Virtual machine is going to be moved to another host."),
  PREEMPT("Preempt", 30, "2017-11-01", Event.SIMULATED),
  TERMINATE("Terminate", 300, "2019-01-01", Event.SIMULATED),
  REBALANCE("SpotRebalanceRecommendation", 900, "2024-07-09", "");

  final String word;
  final Duration notice;
  final String since;
  final String description;

  EventType(String word, int noticeSeconds, String since, String description) {
    this.word = word;
    this.notice = Duration.ofSeconds(noticeSeconds);
    this.since = since;
    this.description = description;
  }

  /** In any letter case. */
  public static EventType named(String name) {
    return Arrays.stream(values())
        .filter(type -> type.word.equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    Text.quote(name)
                        + " is not one of "
                        + Arrays.stream(values()).map(type -> type.word).collect(joining(", "))));
  }
}
