package lustreguard.publish;

import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import lustreguard.record.Destination;
import lustreguard.record.EventRecord;
import lustreguard.record.Version;
import lustreguard.settings.WebhookOptions;
import lustreguard.text.JsonCodec;
import lustreguard.time.Deadline;

/** Posts each event's record, as it is or as a chat message. */
public final class Webhook implements Destination {
  /** So that a receiver that hangs costs no more than any other destination. */
  public static final Duration EACH_TRY = Duration.ofSeconds(2);

  /** Only for trying again. */
  private static final Duration OVERTIME = Duration.ofSeconds(8);

  private final WebhookOptions options;
  private final HttpPoster poster;
  private final Set<String> troubledEvents = ConcurrentHashMap.newKeySet();

  public Webhook(WebhookOptions options) {
    this.options = options;
    poster =
        new HttpPoster(
            options.url(), options.format() != WebhookOptions.Format.RECORD, NodeTrust.bundle());
  }

  @Override
  public String name() {
    return "the webhook";
  }

  /**
   * Never a shutdown's, since every scale-in would be a post. A channel that was told of trouble
   * also hears that it is over.
   */
  @Override
  public boolean wants(EventRecord record) {
    if (record.event().resources().isEmpty() || record.dryRun()) {
      return false;
    }
    return !options.onlyOnTrouble()
        || record.hadTrouble()
        || troubledEvents.contains(record.event().id());
  }

  @Override
  public Duration overtime() {
    return OVERTIME;
  }

  @Override
  public void send(EventRecord record, Deadline deadline) throws IOException {
    if (record.hadTrouble()) {
      troubledEvents.add(record.event().id());
    }
    post(record, () -> Message.of(record), deadline);
  }

  /** In the format {@code record} it is not a record, so that nothing counts it as one. */
  public void sendTest(String nodeName, Deadline deadline) throws IOException {
    Message message = Message.test(nodeName);
    post(
        Map.of("test", true, "version", Version.current(), "text", message.notification()),
        () -> message,
        deadline);
  }

  private void post(Object plain, Supplier<Message> message, Deadline deadline) throws IOException {
    Object payload =
        switch (options.format()) {
          case RECORD -> plain;
          case SLACK -> SlackPayload.of(message.get());
          case TEAMS -> TeamsPayload.of(message.get());
        };
    Duration withoutOvertime = deadline.minus(OVERTIME).remaining();
    poster.post(
        JsonCodec.COMPACT.asBytes(payload),
        Collections.max(List.of(EACH_TRY, withoutOvertime)),
        deadline);
  }
}
