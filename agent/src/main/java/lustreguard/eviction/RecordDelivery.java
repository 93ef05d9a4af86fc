package lustreguard.eviction;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import lustreguard.journal.Log;
import lustreguard.record.Destination;
import lustreguard.record.EventRecord;
import lustreguard.release.Actions;
import lustreguard.time.Deadline;
import lustreguard.time.Moment;
import lustreguard.time.NoticeTimes;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import lustreguard.work.Calls;

/** One record on its way to every destination at once. */
final class RecordDelivery {

  private final Map<Destination, Call<Boolean>> sends = new LinkedHashMap<>();
  private final Map<Destination, Moment> limits = new LinkedHashMap<>();
  private final Optional<Call<Boolean>> afterHooks;
  private final Moment limit;

  RecordDelivery(
      Actions actions,
      List<Destination> destinations,
      Supplier<EventRecord> record,
      Optional<Call<Boolean>> afterHooks,
      Moment now,
      Moment noticeEnd) {
    this.afterHooks = afterHooks;
    limit = now.plus(NoticeTimes.RECORD_DELIVERY);
    if (destinations.isEmpty()) {
      return;
    }
    EventRecord content = record.get();
    for (Destination destination : destinations) {
      if (!destination.wants(content)) {
        continue;
      }
      Moment own =
          limit
              .plus(destination.overtime())
              .orEarlier(noticeEnd.minus(NoticeTimes.LAST_RECORD))
              .orLater(limit);
      limits.put(destination, own);
      Deadline deadline = new Deadline(actions.clock(), own);
      sends.put(
          destination,
          actions
              .calls()
              .start(
                  Calls.Lane.SIDE,
                  () -> {
                    destination.send(content, deadline);
                    return true;
                  }));
    }
  }

  boolean isOver(Tick tick) {
    return (afterHooks.map(Call::isDone).orElse(true) || tick.hasReached(limit))
        && limits.entrySet().stream()
            .allMatch(
                own ->
                    requireNonNull(sends.get(own.getKey())).isDone()
                        || tick.hasReached(own.getValue()));
  }

  /** Says how it went, and returns whether there were destinations and each took the record. */
  boolean tell(Log log) {
    List<String> reached = new ArrayList<>();
    sends.forEach(
        (destination, send) -> {
          if (send.value().isPresent()) {
            reached.add(destination.name());
          } else {
            log.warn(
                "could not report to "
                    + destination.name()
                    + ": "
                    + send.problem().orElse("no answer in time"));
          }
        });
    if (!reached.isEmpty()) {
      log.info("reported to " + String.join(", ", reached));
    }
    return !reached.isEmpty() && reached.size() == sends.size();
  }
}
