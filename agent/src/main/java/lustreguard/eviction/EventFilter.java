package lustreguard.eviction;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import lustreguard.events.Event;
import lustreguard.journal.Log;
import lustreguard.text.Text;
import lustreguard.time.Moment;

/** Picks the events that call for a release out of each poll, and logs each of this VM's once. */
final class EventFilter {
  private static final int REMEMBERED = 256;

  private final EventHistory eventHistory;
  private final BooleanSupplier jetpackWatches;
  private final Log log;
  // The labels of the latest events, oldest first.
  private final Set<String> seen = new LinkedHashSet<>();
  // The labels of the Reboots and Redeploys that jetpack has called a hook for.
  private final Set<String> approvedByJetpack = new HashSet<>();

  EventFilter(EventHistory eventHistory, BooleanSupplier jetpackWatches, Log log) {
    this.eventHistory = eventHistory;
    this.jetpackWatches = jetpackWatches;
    this.log = log;
  }

  /** Takes the hooks that jetpack is running. */
  List<Event> evictionsIn(LatestPoll.Poll poll, List<HookApproval> hooks) {
    int own = 0;
    List<Event> evictions = new ArrayList<>();
    for (Event event : poll.document().events()) {
      if (event.names(poll.vmName())) {
        own++;
        noteHooks(event, poll.requested(), hooks);
        boolean isEviction =
            (EventPolicy.callsForRelease(event, poll.vmName()) || isLeftToJetpack(event))
                && !eventHistory.handled().dismissed().contains(event.id());
        // Moved to the end, so that an event is never forgotten while it is listed.
        if (!seen.remove(event.label())) {
          announce(event, isEviction);
        }
        seen.add(event.label());
        if (isEviction) {
          evictions.add(event);
        }
      }
    }
    while (seen.size() > own + REMEMBERED) {
      approvedByJetpack.remove(seen.iterator().next());
      seen.remove(seen.iterator().next());
    }
    return evictions;
  }

  private void noteHooks(Event event, Moment requested, List<HookApproval> hooks) {
    if (!hooks.isEmpty()
        && EventPolicy.callsForReleaseIfApproved(event)
        && hooks.stream().anyMatch(hook -> hook.isFor(event, requested))
        && approvedByJetpack.add(event.label())) {
      log.warn("jetpack is about to approve " + event.label() + ", so the release comes first");
    }
  }

  /** Whether it calls for a release only because jetpack is about to approve it. */
  boolean isLeftToJetpack(Event event) {
    return approvedByJetpack.contains(event.label());
  }

  private void announce(Event event, boolean isEviction) {
    String when =
        event
            .due()
            .map(time -> "due at " + time)
            .orElse(event.hasStarted() ? "already started" : "with no readable date");
    String about =
        event.description().isEmpty()
            ? ""
            : ", " + Text.quote(Text.shorten(event.description(), 200));
    if (isEviction) {
      log.warn(event.label() + " names this VM, " + when + about);
    } else {
      String unless =
          EventPolicy.callsForReleaseIfApproved(event) && jetpackWatches.getAsBoolean()
              ? " until jetpack is about to approve it"
              : "";
      log.info(
          event.label()
              + " names this VM, "
              + when
              + about
              + ": nothing is released for it"
              + unless);
    }
    eventHistory.count(event);
  }
}
