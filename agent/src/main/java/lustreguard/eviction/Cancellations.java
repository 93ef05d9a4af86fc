package lustreguard.eviction;

import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import lustreguard.events.Document;
import lustreguard.events.Event;
import lustreguard.journal.Log;
import lustreguard.journal.Outage;
import lustreguard.state.Evicting;
import lustreguard.state.Saver;
import lustreguard.state.Store;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import lustreguard.work.Calls;
import org.jspecify.annotations.Nullable;

/**
 * Restores a node whose every event Azure has cancelled. An event is cancelled if it was seen to
 * leave the list while Scheduled and before its NotBefore, and nobody on this node had approved it.
 */
public final class Cancellations {
  private static final Duration AFTER_THE_DEADLINE = Duration.ofSeconds(30);
  // In a longer time without a poll, an event could start and leave the list unseen.
  private static final Duration LONGEST_GAP = Duration.ofSeconds(15);
  private static final Duration RETRY = Duration.ofSeconds(30);
  private static final int REMEMBERED = 16;

  /** Undoes the release. It blocks, and fails if it is worth another try. */
  @FunctionalInterface
  public interface Restorer {
    void restore(String vmName, List<String> eventIds, BooleanSupplier isStillWanted)
        throws IOException;
  }

  private final Calls calls;
  private final Restorer restorer;
  private final Saver saver;
  private final Log log;
  private final Outage outage;
  private final Map<String, Evicting.Entry> events = new LinkedHashMap<>();
  private boolean mayBeTaken;
  private @Nullable Moment lastPoll;
  private @Nullable Moment retryAt;
  private @Nullable Call<Boolean> restoring;
  private String vmName = "";
  // The restorer reads it between turns.
  private volatile boolean isQuiet;

  public Cancellations(Calls calls, Store store, Evicting saved, Restorer restorer, Log log) {
    this.calls = calls;
    this.restorer = restorer;
    this.log = log;
    saved.events().forEach(entry -> events.put(entry.id(), entry));
    mayBeTaken = saved.mayBeTaken();
    saver =
        new Saver(
            calls,
            store,
            Evicting.FILE,
            tick -> new Evicting(List.copyOf(events.values()), mayBeTaken));
    outage =
        new Outage(log, "cannot restore this node, and will keep trying", "it is restored now");
  }

  /** Takes a poll, and those of its events that call for the release. */
  void polled(Document poll, Moment requested, String name, List<Event> evictions) {
    vmName = name;
    for (Evicting.Entry entry : List.copyOf(events.values())) {
      List<Event> listed =
          poll.events().stream().filter(event -> event.id().equalsIgnoreCase(entry.id())).toList();
      if (listed.stream().anyMatch(Event::hasStarted)) {
        keepSealed();
      } else if (listed.isEmpty() && !entry.cancelled() && poll.unreadable() == 0) {
        leftTheList(entry, poll.received());
      }
    }
    evictions.forEach(event -> track(event, poll.deadlineOf(event)));
    isQuiet =
        poll.unreadable() == 0 && poll.events().stream().noneMatch(event -> event.names(name));
    lastPoll = poll.unreadable() == 0 ? requested : lastPoll;
  }

  private void track(Event event, Optional<Moment> deadline) {
    if (deadline.isEmpty()
        || event.id().isEmpty()
        || !event.status().equalsIgnoreCase("Scheduled")) {
      keepSealed();
      return;
    }
    Evicting.Entry known = events.get(event.id());
    // Each poll dates it a little differently.
    if (!mayBeTaken
        && (known == null
            || known.cancelled()
            || deadline.get().since(new Moment(known.deadlineNanos())).toSeconds() > 0
            || deadline.get().until(new Moment(known.deadlineNanos())).toSeconds() > 0)) {
      put(new Evicting.Entry(event.id(), deadline.get().nanos(), false));
    }
  }

  private void leftTheList(Evicting.Entry entry, Moment now) {
    if (lastPoll == null
        || lastPoll.plus(LONGEST_GAP).isBefore(now)
        || !now.isBefore(new Moment(entry.deadlineNanos()))) {
      keepSealed();
    } else if (!mayBeTaken) {
      put(new Evicting.Entry(entry.id(), entry.deadlineNanos(), true));
    }
  }

  private void put(Evicting.Entry entry) {
    events.put(entry.id(), entry);
    if (events.size() > REMEMBERED) {
      events.values().stream()
          .filter(Evicting.Entry::cancelled)
          .min(Comparator.comparingLong(Evicting.Entry::deadlineNanos))
          .ifPresent(earliest -> events.remove(earliest.id()));
    }
    saver.changed();
  }

  /** For good, unless an administrator restores it. */
  void keepSealed() {
    if (!mayBeTaken) {
      mayBeTaken = true;
      events.clear();
      saver.changed();
    }
  }

  /** The node has been restored, or is being by hand. */
  void forget() {
    mayBeTaken = false;
    events.clear();
    saver.changed();
  }

  /** When the node will be restored, if no other event comes. */
  Optional<Moment> restoresAt() {
    return events.values().stream().allMatch(Evicting.Entry::cancelled)
        ? events.values().stream()
            .map(entry -> new Moment(entry.deadlineNanos()).plus(AFTER_THE_DEADLINE))
            .reduce(Moment::orLater)
        : Optional.empty();
  }

  /** A mount may be under way that no inventory shows yet. */
  boolean isRestoring() {
    return restoring != null;
  }

  /** It takes the turns that the polls bring, since only a fresh one can allow a restore. */
  void advance(Tick tick, boolean isReleaseOver) {
    if (restoring != null && restoring.isDone()) {
      restoring.problem().ifPresentOrElse(outage::down, outage::up);
      retryAt = restoring.problem().isPresent() ? tick.now().plus(RETRY) : null;
      if (retryAt == null && isQuiet && restoresAt().filter(tick::hasReached).isPresent()) {
        forget();
      }
      restoring = null;
    }
    Moment polled = lastPoll;
    if (restoring == null
        && isReleaseOver
        && isQuiet
        && polled != null
        && restoresAt().filter(due -> !polled.isBefore(due)).isPresent()
        && (retryAt == null || !polled.isBefore(retryAt))) {
      restore();
    }
    saver.advance(tick);
  }

  private void restore() {
    if (retryAt == null) {
      log.info("the event was cancelled, and this VM is still here: restoring the node");
    }
    String name = vmName;
    List<String> ids = List.copyOf(events.keySet());
    restoring =
        calls.start(
            Calls.Lane.SIDE,
            () -> {
              restorer.restore(name, ids, () -> isQuiet);
              return true;
            });
  }
}
