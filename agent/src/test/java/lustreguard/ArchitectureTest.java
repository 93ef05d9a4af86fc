package lustreguard;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import java.util.regex.Pattern;
import lustreguard.time.Clock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
  private static final JavaClasses CLASSES = new ClassFileImporter().importPath("target/classes");
  private static final String BASE = "time|text|journal|work";
  private static final String DECISIONS =
      "lustreguard\\.(jobs|release|eviction|proof|flush|shield|pacing|tuning)\\..*";

  @Test
  void noPackageDependsOnItselfByWayOfAnother() {
    SlicesRuleDefinition.slices()
        .matching("lustreguard.(**)")
        .should()
        .beFreeOfCycles()
        .check(CLASSES);
  }

  @ParameterizedTest
  @CsvSource({
    "events, ''",
    "linux, ''",
    "lustre, linux",
    "record, events",
    "scheduler, linux|record",
    "hooks, linux",
    "node, linux|lustre|scheduler",
    "state, events|linux|record|scheduler",
    "inventory, node|linux|lustre|state",
    "proof, lustre|record",
    "tuning, node|linux|lustre|state",
    "pacing, inventory|node|lustre|tuning",
    "flush, inventory|node|linux|lustre|pacing|proof|record|state|tuning",
    "shield, inventory|node|linux|lustre|pacing|tuning",
    "jobs, node|linux|record|scheduler|state",
    "scheduler.slurm, linux|record|scheduler(?!\\.[a-z])",
    "scheduler.openpbs, linux|scheduler(?!\\.[a-z])",
    "scheduler.gridengine, linux|scheduler(?!\\.[a-z])",
    "release, events|flush|hooks|inventory|jobs|node|linux|lustre|pacing|proof|record|scheduler|state|tuning",
    "eviction, events|flush|inventory|node|lustre|pacing|record|release|shield|state|tuning",
    "restore, linux|state",
    "amlfs, settings",
    "settings, inventory|linux|scheduler|shield",
    "cyclecloud, linux|record|scheduler",
    "mockazure, events|linux",
    "command, record|settings",
    "publish, events|inventory|linux|record|settings|shield",
    "report, events|linux|publish|record|settings|state"
  })
  void dataFlowsOneWay(String from, String allowed) {
    noClasses()
        .that()
        .resideInAPackage("lustreguard." + from)
        .should()
        .dependOnClassesThat()
        .haveNameMatching("lustreguard\\.(?!(" + from + "|" + BASE + "|" + allowed + ")\\.).*")
        .check(CLASSES);
  }

  @Test
  void nothingDependsOnTheCommandLine() {
    noClasses()
        .that()
        .resideOutsideOfPackage("lustreguard.cli")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("lustreguard.cli")
        .check(CLASSES);
  }

  @Test
  void onlyDetectionKnowsTheAdapters() {
    noClasses()
        .that()
        .resideOutsideOfPackages("lustreguard.scheduler.*")
        .should()
        .dependOnClassesThat()
        .haveNameMatching("lustreguard\\.scheduler\\.(slurm|openpbs|gridengine)\\..*")
        .check(CLASSES);
  }

  @Test
  void onlyLinuxCallsLibc() {
    noClasses()
        .that()
        .resideOutsideOfPackage("lustreguard.linux")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("com.sun.jna..")
        .check(CLASSES);
  }

  @Test
  void onlyTimeReadsTheClock() {
    noClasses()
        .that()
        .resideOutsideOfPackage("lustreguard.time")
        .should()
        .accessTargetWhere(
            accessTo(
                "java\\.lang\\.System\\.(nanoTime|currentTimeMillis).*|java\\.time\\.\\w+\\.(now|system\\w*)\\(.*"))
        .check(CLASSES);
  }

  @Test
  void theClockIsChosenInOnePlace() {
    noClasses()
        .that()
        .resideOutsideOfPackages("lustreguard.time", "lustreguard.cli")
        .should()
        .accessField(Clock.class, "SYSTEM")
        .check(CLASSES);
  }

  @Test
  void onlyWorkersStartThreads() {
    noClasses()
        .that()
        .resideOutsideOfPackages("lustreguard.work", "lustreguard.mockazure")
        .should()
        .accessTargetWhere(
            accessTo("java\\.lang\\.Thread\\.start.*|java\\.util\\.concurrent\\.Executors\\.new.*"))
        .check(CLASSES);
  }

  @Test
  void decisionsNeitherWaitNorTouchTheNode() {
    noClasses()
        .that()
        .haveNameMatching(DECISIONS)
        .and()
        .haveSimpleNameNotEndingWith("Actions")
        .should()
        .accessTargetWhere(
            accessTo(
                "lustreguard\\.(node\\.Kernel|time\\.(Clock|Backoff|Wakeup)|work\\.(Task|Workers|Loop)|state\\.Store\\.(?!NONE)|linux\\.(Processes|Mounts|Host|Subprocess))\\b.*"
                    + "|java\\.(nio\\.file|net|util\\.concurrent|lang\\.Thread)\\b.*"))
        .check(CLASSES);
  }

  @Test
  void onlyTuningChangesLustresParameters() {
    noClasses()
        .that()
        .resideOutsideOfPackage("lustreguard.tuning")
        .should()
        .accessTargetWhere(accessTo("lustreguard\\.node\\.Kernel\\.write\\(.*"))
        .check(CLASSES);
  }

  private static DescribedPredicate<JavaAccess<?>> accessTo(String regex) {
    Pattern pattern = Pattern.compile(regex);
    return DescribedPredicate.describe(
        regex, access -> pattern.matcher(access.getTarget().getFullName()).matches());
  }
}
