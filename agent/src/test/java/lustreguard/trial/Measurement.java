package lustreguard.trial;

import java.util.Optional;
import java.util.regex.Pattern;

/**
 * One run's figures.
 *
 * @param remark what the jobs printed
 * @param record the event's record from the node's report-dir, or an empty text
 */
record Measurement(String remark, Death death, String record, Aftermath aftermath) {
  String outcome() {
    Optional<String> recorded = firstValue("outcome");
    return switch (death.cause()) {
      case ACKNOWLEDGED -> recorded.orElse("no record");
      case DEADLINE -> recorded.map(outcome -> outcome + ", no ack").orElse("no ack");
      case SHUTDOWN -> "powered off";
      case NO_NOTICE -> "no notice";
    };
  }

  long abandoned() {
    return firstValue("abandonedBytes").map(Long::parseLong).orElse(0L);
  }

  private Optional<String> firstValue(String key) {
    return Pattern.compile("\"" + key + "\"\\s*:\\s*\"?(\\w+)")
        .matcher(record)
        .results()
        .map(match -> match.group(1))
        .findFirst();
  }
}
