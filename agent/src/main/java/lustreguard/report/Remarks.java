package lustreguard.report;

import java.util.ArrayList;
import java.util.List;
import lustreguard.publish.NodeNote;
import lustreguard.text.Text;

/** What is neither counted nor trouble, and why there may be nothing to count. */
final class Remarks {
  private Remarks() {}

  static List<String> on(Summary summary) {
    List<String> remarks = new ArrayList<>();
    if (summary.verdict() == Verdict.UNKNOWN
        && !summary.question().isAboutAnOwner()
        && !summary.question().rehearsals()) {
      remarks.add(
          summary.rehearsals().isEmpty() && summary.earlier() + summary.later() == 0
              ? "The folder is empty: it has no record of an eviction, and no node has noted that it is there."
              : "No node has noted that it is there.");
      remarks.add(
          "Either no node was running, or this is not their report-dir, or they cannot write to it. \"lustre-guard check\" on a node says which.");
    }
    remarks.addAll(onThePeriod(summary));
    int restored = summary.where(NodeExit::restored).size();
    if (restored > 0) {
      remarks.add(
          "Azure cancelled "
              + Words.count(restored, "event")
              + " after the release, and the agent put the "
              + (restored == 1 ? "node" : "nodes")
              + " back to work.");
    }
    if (!summary.rehearsals().isEmpty()) {
      remarks.add(onRehearsals(summary.rehearsals()));
    }
    if (summary.running() > 0) {
      remarks.add(
          "Still there: "
              + Words.count(summary.running(), "node")
              + ", heard of in the last "
              + Text.duration(NodeNote.SILENT_AFTER)
              + (summary.releasing() == 0
                  ? ""
                  : ", with " + Words.count(summary.releasing(), "release") + " under way")
              + ".");
    }
    if (summary.stopped() > 0) {
      remarks.add(
          "The agent was stopped or removed on "
              + Words.count(summary.stopped(), "node")
              + ", so nothing later is known from there.");
    }
    return remarks;
  }

  static List<String> onThePeriod(Summary summary) {
    List<String> remarks = new ArrayList<>();
    if (summary.earlier() > 0) {
      remarks.add("--since leaves out " + Words.count(summary.earlier(), "earlier one") + ".");
    }
    if (summary.later() > 0) {
      remarks.add("--as-of leaves out " + Words.count(summary.later(), "later one") + ".");
    }
    return remarks;
  }

  private static String onRehearsals(List<NodeExit> rehearsals) {
    List<String> kinds = new ArrayList<>();
    Summary.tally(
            rehearsals.stream()
                .map(
                    one ->
                        one.rehearsal().equals(NodeExit.DRY_RUN)
                            ? one.rehearsal()
                            : "simulated and " + one.fate()))
        .forEach(
            (kind, count) ->
                kinds.add(
                    kind.equals(NodeExit.DRY_RUN)
                        ? Words.count(count, kind)
                        : Words.number(count) + " " + kind));
    return "Counted apart: "
        + Words.count(rehearsals.size(), "rehearsal")
        + " ("
        + String.join(", ", kinds)
        + "), which --rehearsals reports on.";
  }
}
