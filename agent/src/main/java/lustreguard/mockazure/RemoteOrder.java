package lustreguard.mockazure;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What {@link RemoteControl} asks for: an event to raise, or else the id of one to cancel. */
record RemoteOrder(
    @Nullable String eventType,
    @Nullable Long noticeMs,
    @Nullable List<String> resources,
    @Nullable String cancel) {
  static RemoteOrder toRaise(Notice notice) {
    return new RemoteOrder(
        notice.type().word,
        notice.notice().map(Duration::toMillis).orElse(null),
        notice.resources(),
        null);
  }

  static RemoteOrder toCancel(String eventId) {
    return new RemoteOrder(null, null, null, eventId);
  }

  Notice notice() {
    return new Notice(
        EventType.named(requireNonNullElse(eventType, "")),
        requireNonNullElse(resources, List.of()),
        Optional.ofNullable(noticeMs).map(Duration::ofMillis));
  }
}
