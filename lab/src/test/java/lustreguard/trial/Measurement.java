package lustreguard.trial;

import static java.util.stream.Collectors.toSet;

import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One run's figures.
 *
 * @param remark what the jobs printed
 * @param record the event's record from the node's report-dir, or an empty text
 * @param filesNote the note of the files that may be damaged, or an empty text
 */
record Measurement(
    String remark, Death death, String record, String filesNote, Aftermath aftermath) {
  String outcome() {
    Optional<String> recorded = firstValue("outcome");
    return switch (death.cause()) {
      case ACKNOWLEDGED -> recorded.orElse("no record");
      case DEADLINE -> recorded.map(outcome -> outcome + ", no ack").orElse("no ack");
      case EARLY -> "died early";
      case SHUTDOWN -> "powered off";
      case NO_NOTICE -> "no notice";
    };
  }

  long abandoned() {
    return firstValue("abandonedBytes").map(Long::parseLong).orElse(0L);
  }

  /** What the record says became of the jobs and the processes. */
  Set<String> fates() {
    return values("fate").collect(toSet());
  }

  boolean names(Aftermath.File file) {
    return filesNote.contains("\"%s/%s\"".formatted(Server.DIRECTORY, file.name()));
  }

  private Optional<String> firstValue(String key) {
    return values(key).findFirst();
  }

  private Stream<String> values(String key) {
    return Pattern.compile("\"" + key + "\"\\s*:\\s*\"?([\\w-]+)")
        .matcher(record)
        .results()
        .map(match -> match.group(1));
  }
}
