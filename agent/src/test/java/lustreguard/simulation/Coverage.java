package lustreguard.simulation;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.EnumMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** Counts how often this process's runs have made each check, and taken each rare branch. */
final class Coverage {
  private record Check(String place, LongAdder count) {}

  private static final Map<String, Check> CHECKS = new ConcurrentHashMap<>();
  private static final Map<RareBranch, LongAdder> BRANCHES = new EnumMap<>(RareBranch.class);

  static {
    for (RareBranch branch : RareBranch.values()) {
      BRANCHES.put(branch, new LongAdder());
    }
  }

  private Coverage() {}

  /** A check is known by its words, since to walk the stack each time would slow every run. */
  static void checked(String promise) {
    CHECKS
        .computeIfAbsent(promise, unused -> new Check(caller(), new LongAdder()))
        .count()
        .increment();
  }

  private static String caller() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .dropWhile(frame -> !frame.getMethodName().equals("check"))
                    .skip(1)
                    .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
                    .findFirst()
                    .orElseThrow());
  }

  static void logged(String line) {
    BRANCHES.forEach(
        (branch, count) -> {
          if (line.contains(branch.line)) {
            count.increment();
          }
        });
  }

  /**
   * Each call of {@link Promises#check} in the source, and each branch, with 0 if never reached.
   */
  static Map<String, Long> counts() {
    Map<String, Long> counts = new TreeMap<>();
    for (JavaAccess<?> call :
        new ClassFileImporter()
            .importPackagesOf(Promises.class)
            .get(Promises.class)
            .getMethod("check", boolean.class, String.class)
            .getCallsOfSelf()) {
      counts.put(call.getSourceCodeLocation().getSourceFileName() + ":" + call.getLineNumber(), 0L);
    }
    CHECKS.values().forEach(check -> counts.merge(check.place(), check.count().sum(), Long::sum));
    BRANCHES.forEach((branch, count) -> counts.put(branch.name(), count.sum()));
    return counts;
  }
}
