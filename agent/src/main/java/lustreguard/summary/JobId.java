package lustreguard.summary;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import lustreguard.record.Closure;

/** A job's id as somebody typed it: "12", "12_3", "12.batch", "12[3].server" or "12.3". */
record JobId(String typed) {
  private static final Pattern NUMBER = Pattern.compile("[0-9]+");

  /** An array's own number finds each of its tasks. */
  boolean matches(Closure.Job job, String scheduler) {
    return matches(job.id(), scheduler) || matches(job.arrayId(), scheduler);
  }

  boolean matches(String id, String scheduler) {
    if (id.isEmpty()) {
      return false;
    }
    // After a dot comes Slurm's step or OpenPBS's server, but Grid Engine's task.
    boolean dotsMatter = scheduler.equals("gridengine");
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
