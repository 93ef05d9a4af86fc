package lustreguard.publish;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A message for a Teams workflow's webhook, as an Adaptive Card. */
final class TeamsPayload {
  private TeamsPayload() {}

  static Map<String, Object> of(Message message) {
    Map<String, Object> headline =
        Map.of(
            "type",
            "TextBlock",
            "text",
            message.headline(),
            "weight",
            "bolder",
            "size",
            "medium",
            "color",
            message.trouble() ? "attention" : "default",
            "wrap",
            true);
    Map<String, Object> card =
        Map.of(
            "$schema", "http://adaptivecards.io/schemas/adaptive-card.json",
            "type", "AdaptiveCard",
            "version", "1.2",
            "body",
                Stream.concat(Stream.of(headline), message.facts().stream().map(TeamsPayload::line))
                    .toList());
    return Map.of(
        "type",
        "message",
        "attachments",
        List.of(Map.of("contentType", "application/vnd.microsoft.card.adaptive", "content", card)));
  }

  /** A TextBlock or a FactSet would read Markdown, links included. A TextRun does not. */
  private static Map<String, Object> line(Message.Fact fact) {
    return Map.of(
        "type", "RichTextBlock",
        "spacing", "small",
        "inlines",
            List.of(
                Map.of("type", "TextRun", "text", fact.label() + ": ", "weight", "bolder"),
                Map.of("type", "TextRun", "text", withoutFunctions(fact.text()))));
  }

  /** A card's renderer replaces {{DATE(...)}} and {{TIME(...)}}, which have no escape. */
  private static String withoutFunctions(String text) {
    return text.replaceAll("\\{\\{(?=DATE|TIME)", "{{ ");
  }
}
