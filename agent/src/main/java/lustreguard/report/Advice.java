package lustreguard.report;

import java.util.ArrayList;
import java.util.List;
import lustreguard.record.Trouble;
import lustreguard.text.Text;

/** What to change. Each piece states the figures that call for it, and without them is left out. */
final class Advice {

  /** Fewer cases than this are chance, unless they did harm. */
  static final int PATTERN = 3;

  private final Summary summary;
  private final List<String> fragments = new ArrayList<>();

  private Advice(Summary summary) {
    this.summary = summary;
  }

  static List<String> on(Summary summary) {
    Advice advice = new Advice(summary);
    advice.silence();
    advice.abandoned();
    advice.fragments.addAll(GraceAdvice.on(summary));
    advice.held();
    advice.scheduler();
    advice.repeats();
    return advice.fragments;
  }

  private void silence() {
    int sudden =
        summary
            .where(one -> (one.fate().isSilent() || one.hadNoNotice()) && one.mayHaveLostData())
            .size();
    if (sudden > 0) {
      fragments.add(
          share(sudden, summary.exits().size(), "node")
              + " went with no notice and no clean release. Only the shield softens that: by default it"
              + " is on for Spot VMs alone, and with lock-age it leaves fewer locks to wait for.");
    }
  }

  private void abandoned() {
    List<NodeExit> nodes = summary.with(Trouble.GAVE_UP_DATA);
    if (!nodes.isEmpty()) {
      List<String> jobs = HitJob.among(nodes).stream().map(hit -> hit.job().label()).toList();
      fragments.add(
          Words.count(nodes.size(), "node")
              + " gave up "
              + Text.bytes(summary.abandonedBytes())
              + " of unwritten data, so files that were being written there may have holes. "
              + (jobs.isEmpty()
                  ? ""
                  : "Tell whoever owns "
                      + (jobs.size() == 1 ? "job " : "jobs ")
                      + Words.some(jobs, 5)
                      + ": --job lists the files. ")
              + "If the servers were well, a shorter max-unwritten leaves less to write at the notice. It needs the shield.");
    }
  }

  private void held() {
    int held = summary.with(Fate.HELD).size() + summary.with(Fate.LOCKS_DROPPED).size();
    if (held > 0) {
      fragments.add(
          "Something kept the file system in the kernel on "
              + Words.count(held, "node")
              + ". On a node with the same work, \"lustre-guard release --dry-run\" lists the holders that the agent can see.");
    }
    int unanswered =
        summary.where(one -> one.fate() == Fate.UNCONFIRMED && one.abandonedBytes() == 0).size();
    if (unanswered > 0) {
      fragments.add(
          Words.count(unanswered, "node")
              + " could not confirm the disconnect. Look at the Lustre servers' health at "
              + (unanswered == 1 ? "that time." : "those times."));
    }
  }

  private void scheduler() {
    List<NodeExit> open =
        summary.where(
            one ->
                one.fate().hasRecord()
                    && !one.scheduler().closed()
                    && !one.scheduler().name().equals("none")
                    && !one.scheduler().note().isEmpty());
    if (!open.isEmpty()) {
      String note =
          Summary.tally(open.stream().map(one -> one.scheduler().note()))
              .keySet()
              .iterator()
              .next();
      fragments.add(
          "The scheduler was not told of "
              + Words.count(open.size(), "node")
              + ", so the jobs there may have waited for its own timeout. The commonest reason: "
              + Text.quote(note)
              + ".");
    }
  }

  private void repeats() {
    List<String> jobs =
        summary.jobs().stream()
            .filter(hit -> hit.times() >= PATTERN)
            .map(hit -> hit.job().label())
            .toList();
    if (!jobs.isEmpty()) {
      fragments.add(
          (jobs.size() == 1 ? "Job " : "Jobs ")
              + Words.some(jobs, 5)
              + " "
              + Words.were(jobs.size())
              + " hit "
              + PATTERN
              + " times or more. Such work should write checkpoints, or run on regular VMs.");
    }
  }

  /** "2 of 40 nodes". */
  static String share(long part, long whole, String noun) {
    return Words.number(part) + " of " + Words.count(whole, noun);
  }
}
