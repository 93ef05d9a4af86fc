package lustreguard.report;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import lustreguard.record.SchedulerReport;

/** A job's id as somebody typed it: "12", "12_3", "12.batch", "12[3].server" or "12.3". */
record JobId(String typed) {
  private static final Pattern TASK = Pattern.compile("[0-9]+\\.[0-9]+");
  private static final Pattern NUMBER = Pattern.compile("[0-9]+");

  /** An array's own number finds each of its tasks. The page's script has the same rule. */
  boolean matches(SchedulerReport.Job job) {
    return matches(job.id()) || matches(job.arrayId());
  }

  boolean matches(String id) {
    if (id.isEmpty()) {
      return false;
    }
    // After a dot comes Slurm's step or OpenPBS's server, but Grid Engine's task.
    boolean dotsMatter = TASK.matcher(id).matches();
    String wanted = (dotsMatter ? typed : beforeDot(typed)).replace("[]", "");
    Matcher number = NUMBER.matcher(id);
    return wanted.equalsIgnoreCase(dotsMatter ? id : beforeDot(id))
        || (number.lookingAt() && number.group().equals(wanted));
  }

  private static String beforeDot(String id) {
    int dot = id.indexOf('.');
    return dot < 1 ? id : id.substring(0, dot);
  }
}
