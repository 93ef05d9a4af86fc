package lustreguard.record;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** What can be wrong with a release. The report, the webhook and the metrics all go by this. */
public enum Trouble {
  /** The outcome is not {@code released}. */
  NOT_RELEASED,
  GAVE_UP_DATA,
  /** It ended after its deadline, when Azure could have taken the VM. */
  LATE,
  /** A job or a process was ended while it was saving. */
  SAVE_CUT_SHORT;

  public static Set<Trouble> of(ReleaseReport release, NoticeGiven notice) {
    Set<Trouble> found = EnumSet.noneOf(Trouble.class);
    if (release.outcome() != Outcome.RELEASED) {
      found.add(NOT_RELEASED);
    }
    if (release.abandonedBytes() > 0) {
      found.add(GAVE_UP_DATA);
    }
    if (release.isGone() && notice.spareAfter(release.durationMs()).orElse(0) < 0) {
      found.add(LATE);
    }
    if (isAnySaveCutShort(release.scheduler().jobs(), release.victims())) {
      found.add(SAVE_CUT_SHORT);
    }
    return found;
  }

  public static boolean isAnySaveCutShort(List<SchedulerReport.Job> jobs, List<Victim> victims) {
    return jobs.stream().anyMatch(job -> job.has(SaveFate.CUT_SHORT))
        || victims.stream().anyMatch(Victim::wasCutShort);
  }
}
