package lustreguard.eviction;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import lustreguard.events.Document;
import lustreguard.events.Event;
import lustreguard.journal.Log;
import lustreguard.journal.Outage;
import lustreguard.time.Moment;
import org.jspecify.annotations.Nullable;

/** The events that Azure last listed, and the name by which they would mean this VM. */
final class LatestPoll {
  /** A reply, with the moment that it was asked for and this VM's name. */
  record Poll(Document document, Moment requested, String vmName) {}

  private final Outage unreadable;
  private @Nullable String vmName;
  private @Nullable Document document;
  private @Nullable Moment requested;
  private @Nullable Poll taken;

  LatestPoll(Log log) {
    unreadable =
        new Outage(
            log, "some scheduled events cannot be read", "every scheduled event can be read again");
  }

  /** The last reply is offered again, so that an event which came before the name is not lost. */
  void named(String name) {
    vmName = name;
    taken = null;
  }

  void polled(Document reply, Moment sent) {
    document = reply;
    requested = sent;
    taken = null;
    if (reply.unreadable() > 0) {
      unreadable.down("they have no type");
    } else {
      unreadable.up();
    }
  }

  /** Each reply once, as soon as the name is known. */
  Optional<Poll> take() {
    if (taken != null || vmName == null || document == null) {
      return Optional.empty();
    }
    taken = new Poll(document, requireNonNull(requested), vmName);
    return Optional.of(taken);
  }

  boolean isTaken() {
    return taken != null;
  }

  boolean isTakenAndRequestedSince(Moment moment) {
    return taken != null && !taken.requested().isBefore(moment);
  }

  Optional<String> vmName() {
    return Optional.ofNullable(vmName);
  }

  List<Event> events() {
    return document == null ? List.of() : document.events();
  }

  List<Event> ownEvents() {
    return events().stream().filter(event -> vmName != null && event.names(vmName)).toList();
  }

  boolean isListed(Event event) {
    return events().stream().anyMatch(now -> now.label().equals(event.label()));
  }

  /** jetpack does not say which event it is about to approve, so each that is listed must pass. */
  boolean areOursAlone(List<Event> candidates) {
    String name = requireNonNull(vmName);
    List<Event> listed = candidates.stream().filter(this::isListed).toList();
    return !listed.isEmpty()
        && listed.stream()
            .allMatch(
                event ->
                    !event.id().isEmpty()
                        && events().stream()
                            .filter(entry -> entry.id().equalsIgnoreCase(event.id()))
                            .allMatch(entry -> entry.is(event.type()) && entry.namesOnly(name)));
  }
}
