package lustreguard.publish;

import java.util.Map;
import java.util.stream.Stream;

/** A message for one of Slack's incoming webhooks, as blocks of plain text. */
final class SlackPayload {
  private SlackPayload() {}

  static Map<String, Object> of(Message message) {
    return Map.of(
        "text",
        escape(message.notification()),
        "mrkdwn",
        false,
        "unfurl_links",
        false,
        "unfurl_media",
        false,
        "blocks",
        Stream.concat(
                Stream.of(block("header", message.headline())),
                message.facts().stream()
                    .map(fact -> block("section", fact.label() + ": " + fact.text())))
            .toList());
  }

  private static Map<String, Object> block(String type, String text) {
    return Map.of(
        "type", type, "text", Map.of("type", "plain_text", "text", escape(text), "emoji", false));
  }

  /** Slack decodes these three and no other. With them a job's name could notify the channel. */
  private static String escape(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }
}
