package lustreguard.eviction;

import java.util.List;
import java.util.function.Predicate;
import lustreguard.events.Event;

/** Promise 1. The first row that applies decides. */
public enum AckPolicy {
  NOT_PROVED(facts -> !facts.proved(), ""),
  DONE_ALREADY(Facts::acknowledged, ""),
  SWITCHED_OFF(
      facts -> !facts.switchedOn(), "not acknowledging: that is switched off, or left to jetpack"),
  NO_ID(facts -> facts.eventId().isEmpty(), "not acknowledging: the event has no id"),
  NOT_LISTED(facts -> facts.entries().isEmpty(), ""),
  // One approval starts the event on every VM that it names, whether or not they are ready.
  NOT_OURS_ALONE(
      facts ->
          !facts.entries().stream()
              .allMatch(event -> EventPolicy.isEviction(event) && event.namesOnly(facts.vmName())),
      "not acknowledging: the event names other VMs too, which may not be ready"),
  // An approval gives away the rest of the notice.
  WAIT_FOR_JOBS(
      Facts::waitingForJobs, "waiting for the jobs and the after hooks before acknowledging"),
  WAIT_FOR_JETPACK(Facts::waitingForJetpack, "waiting for jetpack's hook before acknowledging"),
  ACKNOWLEDGE(facts -> true, "");

  /**
   * All that the decision goes by.
   *
   * @param listed the events of the latest poll
   * @param proved every file system is gone from the kernel, and the record has been sent
   */
  public record Facts(
      String eventId,
      List<Event> listed,
      String vmName,
      boolean proved,
      boolean acknowledged,
      boolean switchedOn,
      boolean waitingForJetpack,
      boolean waitingForJobs) {
    List<Event> entries() {
      return listed.stream().filter(event -> event.id().equalsIgnoreCase(eventId)).toList();
    }
  }

  @SuppressWarnings("ImmutableEnumChecker") // Each is a pure function.
  private final Predicate<Facts> applies;

  /** What to tell the administrator, if anything. */
  final String explanation;

  AckPolicy(Predicate<Facts> applies, String explanation) {
    this.applies = applies;
    this.explanation = explanation;
  }

  public static AckPolicy decide(Facts facts) {
    for (AckPolicy row : values()) {
      if (row.applies.test(facts)) {
        return row;
      }
    }
    throw new AssertionError("the last row always applies");
  }
}
