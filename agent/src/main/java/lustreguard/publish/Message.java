package lustreguard.publish;

import static java.util.stream.Collectors.joining;

import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import lustreguard.record.EventRecord;
import lustreguard.record.SaveFate;
import lustreguard.record.SchedulerReport;
import lustreguard.record.Trouble;
import lustreguard.record.Version;
import lustreguard.text.Text;

/**
 * What a chat service shows.
 *
 * @param headline the project's own words, and nothing from outside
 * @param notification one line that stands for the whole
 */
record Message(String headline, boolean trouble, String notification, List<Fact> facts) {
  /** So that no escaping can take a fact past Slack's 3,000 characters, or a card past 28 KB. */
  private static final int LONGEST_TEXT = 550;

  private static final int MOST_JOBS = 5;

  /** One line. Its text comes from outside. */
  record Fact(String label, String text) {
    Fact {
      text = oneLine(text);
    }
  }

  Message {
    notification = oneLine(notification);
  }

  static Message of(EventRecord record) {
    EventRecord.NodeNames node = record.node();
    List<Fact> facts = new ArrayList<>();
    facts.add(
        new Fact(
            "Node",
            Stream.of(node.nodeName(), "VM " + node.vmName(), node.vmSize(), node.cluster())
                .filter(part -> !part.isEmpty())
                .collect(joining(", "))));
    facts.add(
        new Fact(
            "Event",
            record.event().label() + " at " + record.startedAt().truncatedTo(ChronoUnit.SECONDS)));
    facts.add(new Fact("Release", record.summary()));
    long abandoned = record.abandonedBytes();
    if (abandoned > 0) {
      facts.add(new Fact("Given up", Text.bytes(abandoned) + " of unwritten data"));
    }
    if (!record.scheduler().jobs().isEmpty()) {
      facts.add(new Fact("Jobs", describe(record.scheduler().jobs())));
    }
    if (!record.scheduler().note().isEmpty()) {
      facts.add(new Fact("Scheduler", record.scheduler().note()));
    }
    String headline =
        switch (record.outcome()) {
          case RELEASED ->
              record.troubles().contains(Trouble.SAVE_CUT_SHORT)
                  ? "A save was cut short on an evicted node"
                  : "An evicted node let go of Lustre"
                      + (record.troubles().contains(Trouble.LATE) ? " after its deadline" : "");
          case UNCONFIRMED ->
              abandoned > 0
                  ? "An evicted node gave up unwritten data"
                  : "An evicted node could not reach a Lustre server";
          case LOCKS_DROPPED -> "An evicted node gave back its locks, but is still connected";
          case HELD -> "An evicted node still holds Lustre";
        };
    String rehearsal = record.rehearsal() ? "Rehearsal: " : "";
    return new Message(rehearsal + headline, record.hadTrouble(), rehearsal + record.line(), facts);
  }

  static Message test(String nodeName) {
    return new Message(
        "A test of lustre-guard's webhook",
        false,
        "lustre-guard: a test message from " + nodeName + ". Nothing was evicted.",
        List.of(
            new Fact("Node", nodeName),
            new Fact("Version", Version.current()),
            new Fact("Event", "none: somebody ran lustre-guard test-message")));
  }

  private static String describe(List<SchedulerReport.Job> jobs) {
    return jobs.stream().limit(MOST_JOBS).map(Message::describe).collect(joining("; "))
        + (jobs.size() > MOST_JOBS ? "; and " + (jobs.size() - MOST_JOBS) + " more" : "");
  }

  private static String describe(SchedulerReport.Job job) {
    return job.label()
        + (job.name().isEmpty() ? "" : " " + Text.quote(Text.shorten(job.name(), 40)))
        + (job.user().isEmpty() ? "" : " of " + job.user())
        + (job.has(SaveFate.SAVED) ? ", saved" : job.has(SaveFate.CUT_SHORT) ? ", cut short" : "")
        + (job.requeued() ? ", requeued" : ", not requeued");
  }

  private static String oneLine(String text) {
    return Text.shorten(Text.escape(text), LONGEST_TEXT);
  }
}
