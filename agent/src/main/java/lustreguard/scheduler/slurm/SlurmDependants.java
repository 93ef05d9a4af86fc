package lustreguard.scheduler.slurm;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import lustreguard.record.SchedulerReport;
import lustreguard.scheduler.Answer;
import lustreguard.scheduler.Dependant;
import lustreguard.scheduler.Job;
import lustreguard.text.Text;
import lustreguard.time.Deadline;

/**
 * Slurm strikes a dependency out as soon as the job has ended. A later start time keeps the
 * dependant back meanwhile, and runs out by itself if the VM goes first, which a hold would not.
 */
record SlurmDependants(SlurmQueue queue) {
  private static final List<String> FIELDS =
      List.of("JobID", "Dependency", "EligibleTime", "UserName", "Name");
  private static final Pattern NAMED_JOB = Pattern.compile(":(\\d+)(?:_(\\d+))?");
  private static final Pattern STATUS = Pattern.compile("\\(\\w*\\)");
  // The kernel takes no longer argument.
  private static final int LONGEST_DEPENDENCY = 127 * 1024;
  private static final int MOST_KEPT = 8 * 1024 * 1024;

  Dependant.Search of(List<Job> jobs, Deadline deadline) throws IOException {
    Map<String, Set<String>> byReference = new HashMap<>();
    for (Job job : jobs) {
      String array = job.arrayId().replaceFirst("_.*", "");
      for (String name :
          List.of(job.id(), job.handle(), array, singleton(job.user(), job.name()))) {
        byReference.computeIfAbsent(name, unused -> new HashSet<>()).add(job.id());
      }
    }
    List<Dependant> found = new ArrayList<>();
    AtomicInteger kept = new AtomicInteger();
    AtomicInteger leftOut = new AtomicInteger();
    Consumer<List<String>> keep =
        row -> {
          List<String> waitsFor = waitsFor(row, byReference);
          if (waitsFor.isEmpty()) {
            return;
          }
          String dependency = STATUS.matcher(row.get(1)).replaceAll("");
          if (dependency.length() > LONGEST_DEPENDENCY
              || kept.addAndGet(dependency.length()) > MOST_KEPT) {
            leftOut.incrementAndGet();
          } else {
            long begin = Math.max(0, SlurmQueue.number(row.get(2)));
            found.add(new Dependant(row.get(0), dependency, begin, waitsFor));
          }
        };
    int tooLong = queue.read(FIELDS, deadline, keep, "--states=PENDING");
    return new Dependant.Search(found, leftOut.get() + tooLong);
  }

  private static String singleton(String user, String name) {
    return user + "/" + Text.shorten(name, SchedulerReport.Job.LONGEST_TEXT);
  }

  private static List<String> waitsFor(List<String> row, Map<String, Set<String>> byReference) {
    Set<String> ids = new TreeSet<>();
    Matcher named = NAMED_JOB.matcher(row.get(1));
    while (named.find()) {
      String reference = named.group(1) + (named.group(2) == null ? "" : "_" + named.group(2));
      ids.addAll(byReference.getOrDefault(reference, Set.of()));
    }
    if (row.get(1).contains("singleton")) {
      ids.addAll(byReference.getOrDefault(singleton(row.get(3), row.get(4)), Set.of()));
    }
    return List.copyOf(ids);
  }

  Map<String, Answer> putOff(List<Dependant> jobs, Duration delay, Deadline deadline) {
    long until = deadline.clock().wallTime().plus(delay).getEpochSecond();
    Map<String, List<String>> changes = new LinkedHashMap<>();
    Map<String, Answer> answers = new HashMap<>();
    for (Dependant job : jobs) {
      if (job.beginEpochSecond() < until) {
        changes.put(job.id(), List.of("StartTime=now+" + delay.toSeconds()));
      } else {
        answers.put(job.id(), Answer.DONE);
      }
    }
    answers.putAll(queue.update(changes, deadline));
    return answers;
  }

  /** In one request, so that the job cannot start between the two changes. */
  Map<String, Answer> restore(List<Dependant> jobs, boolean withDependency, Deadline deadline) {
    long now = deadline.clock().wallTime().getEpochSecond();
    Map<String, List<String>> changes = new LinkedHashMap<>();
    Map<String, Answer> answers = new HashMap<>();
    for (Dependant job : jobs) {
      List<String> change = new ArrayList<>();
      if (withDependency) {
        change.add("Dependency=" + job.dependency());
      }
      if (job.beginEpochSecond() >= 0) {
        long wait = job.beginEpochSecond() - now;
        change.add("StartTime=now" + (wait > 0 ? "+" + wait : ""));
      }
      if (change.isEmpty()) {
        answers.put(job.id(), Answer.DONE);
      } else {
        changes.put(job.id(), change);
      }
    }
    answers.putAll(queue.update(changes, deadline));
    return answers;
  }
}
