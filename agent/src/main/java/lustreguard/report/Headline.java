package lustreguard.report;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import lustreguard.record.Trouble;

/** The report's first line. */
final class Headline {
  private static final int MOST_NAMED = 2;

  private final Summary summary;

  private Headline(Summary summary) {
    this.summary = summary;
  }

  static String of(Summary summary) {
    Headline headline = new Headline(summary);
    return summary.verdict().word
        + ": "
        + (summary.question().isAboutAnOwner() ? headline.ofOwner() : headline.ofNodes())
        + ".";
  }

  private String ofNodes() {
    long nodes = summary.nodes();
    int times = summary.where(one -> !one.restored()).size();
    String went =
        (nodes == 0 ? "no node" : Words.count(nodes, "node"))
            + " went"
            + (nodes == times ? "" : " " + Words.count(times, "time"));
    List<String> findings = findings(summary.exits());
    if (summary.verdict() == Verdict.UNKNOWN) {
      return summary.question().rehearsals()
          ? "no rehearsal has left a record"
          : "no node was heard from"
              + (summary.earlier() + summary.later() > 0 ? " in that time" : "");
    }
    if (!findings.isEmpty()) {
      return (times < summary.exits().size()
              ? "of " + Words.count(summary.exits().size(), "eviction") + ", "
              : went + ", of which ")
          + Words.list(findings)
          + unread().map("; "::concat).orElse("");
    }
    String harmless = went + harmless(times);
    return unread()
        .map(files -> files + (times == 0 ? "" : ". The rest say that " + harmless))
        .orElse(harmless);
  }

  private String harmless(int times) {
    int idle = summary.with(Fate.IDLE).size();
    if (idle > 0) {
      return idle == times
          ? " idle, with no locks and nothing unwritten"
          : ", of which " + counted(times - idle, "released") + " and " + counted(idle, "idle");
    }
    return times == 0 ? "" : times == 1 ? ", and was released" : ", and every one was released";
  }

  private Optional<String> unread() {
    return Optional.of(Words.count(summary.damaged().size(), "file") + " could not be read")
        .filter(words -> !summary.damaged().isEmpty());
  }

  private static List<String> findings(List<NodeExit> all) {
    List<String> findings = new ArrayList<>();
    for (Fate fate :
        List.of(
            Fate.VANISHED,
            Fate.CRASHED,
            Fate.UNFINISHED,
            Fate.HELD,
            Fate.LOCKS_DROPPED,
            Fate.UNCONFIRMED)) {
      long count =
          all.stream().filter(one -> one.fate() == fate && !one.had(Trouble.GAVE_UP_DATA)).count();
      if (count > 0) {
        findings.add(
            fate.isSilent() ? Words.number(count) + " " + fate : counted(count, fate.toString()));
      }
    }
    List<NodeExit> gaveUp = with(all, Trouble.GAVE_UP_DATA);
    if (!gaveUp.isEmpty()) {
      findings.add(Words.number(gaveUp.size()) + " gave up data");
    }
    List<NodeExit> late = with(all, Trouble.LATE);
    if (!late.isEmpty()) {
      findings.add(
          counted(late.size(), "released after the deadline")
              + named(late.stream().map(one -> one.node().vmName())));
    }
    List<NodeExit> cut = with(all, Trouble.SAVE_CUT_SHORT);
    if (!cut.isEmpty()) {
      findings.add(
          Words.number(cut.size())
              + " cut a save short"
              + named(cut.stream().flatMap(one -> Words.cutShort(one).stream())));
    }
    return findings;
  }

  private static List<NodeExit> with(List<NodeExit> all, Trouble trouble) {
    return all.stream().filter(one -> one.had(trouble)).toList();
  }

  private static String counted(long count, String state) {
    return Words.number(count) + " " + Words.were(count) + " " + state;
  }

  private static String named(Stream<String> names) {
    return " (" + Words.some(names.distinct().toList(), MOST_NAMED) + ")";
  }

  private String ofOwner() {
    String subject = summary.question().subject();
    List<NodeExit> hits = summary.hits();
    if (hits.isEmpty()) {
      return subject + " is in no record";
    }
    List<HitJob> jobs = HitJob.among(hits);
    List<String> causes =
        hits.stream().map(NodeExit::cause).filter(it -> !it.isEmpty()).distinct().limit(3).toList();
    List<String> findings = findings(hits);
    return subject
        + " lost "
        + Words.count(hits.size(), "node")
        + (causes.isEmpty() ? "" : " to " + Words.list(causes))
        + ofJobs(jobs)
        + (findings.isEmpty() ? "" : ". Of the nodes, " + Words.list(findings))
        + unread().map(". "::concat).orElse("");
  }

  private String ofJobs(List<HitJob> jobs) {
    if (jobs.size() < 2) {
      return jobs.stream()
          .map(
              hit ->
                  (summary.question().job().isPresent()
                          ? ". It "
                          : ". Job " + hit.job().label() + " ")
                      + hit.last().inWords())
          .collect(joining());
    }
    List<String> clusters =
        jobs.stream().map(HitJob::cluster).filter(it -> !it.isEmpty()).distinct().toList();
    return ". That is "
        + Words.count(jobs.size(), "job")
        + (clusters.size() < 2 ? "" : " in the clusters " + Words.some(clusters, 4))
        + ", of which "
        + counted(jobs.stream().filter(hit -> hit.last().isRequeued()).count(), "requeued");
  }
}
