package lustreguard.schedulers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Promise 8: each shape of job runs under its scheduler alone, and again under the agent. */
@Isolated
@Tag("system")
class YardstickIT {
  /** Starts a cluster. */
  private interface Start {
    Cluster start() throws IOException;
  }

  /**
   * One scheduler's words.
   *
   * @param submit takes the options, and leaves out the script
   * @param evict what it does by itself to the jobs of a node that is lost
   * @param running lists the jobs that are still on a node
   * @param queued lists those of the name that follows
   */
  private record Dialect(
      Start cluster,
      Set<Shape> shapes,
      Function<Shape, String> submit,
      Function<Shape, String> launch,
      String evict,
      String running,
      String queued) {}

  static Stream<Arguments> slurms() {
    List<String> versions = Cluster.slurmVersions();
    return Stream.concat(
        versions.stream().map(version -> Arguments.of(version, "cgroup")),
        Stream.of(Arguments.of(versions.get(0), "linuxproc")));
  }

  @ParameterizedTest
  @MethodSource("slurms")
  void underSlurm(String version, String proctrack) throws IOException {
    compare(
        new Dialect(
            () ->
                Cluster.slurm(
                    version, "NODES=2 CPUS=16 SETTINGS=KillWait=8 PROCTRACK=" + proctrack),
            EnumSet.allOf(Shape.class),
            shape ->
                "sbatch -J "
                    + shape
                    + switch (shape) {
                      case ARRAY -> " -w n1 --array=1-2";
                      case TWO_NODES -> " -N 2";
                      default -> " -w n1";
                    },
            shape -> shape == Shape.TWO_NODES ? "srun -N 1 -n 1 -w n1" : "srun",
            "for state in DRAIN DOWN; do scontrol update NodeName=n1 State=$state Reason=lost; done",
            "squeue -h -t RUNNING,COMPLETING; pgrep -f '(application|shapes).py'",
            "squeue -h -r -t PENDING -n "));
  }

  @Test
  void underOpenPbs() throws IOException {
    compare(
        new Dialect(
            Cluster::openPbs,
            EnumSet.allOf(Shape.class),
            shape ->
                "qsub -j oe -o /dev/null -N "
                    + shape
                    + switch (shape) {
                      case ARRAY -> " -l select=host=n1 -J 1-2";
                      case TWO_NODES -> " -l select=host=n2+host=n1";
                      default -> " -l select=host=n1";
                    },
            shape ->
                "pbsdsh -n " + (shape == Shape.TWO_NODES ? 1 : 0) + " -- /usr/bin/env DIR=$DIR",
            "pbsnodes -o n1; for job in $(pbsnodes n1 | sed -n 's/^ *jobs = //p' | tr -d ,); do qrerun ${job%/*} & done",
            "pgrep -f '(application|shapes).py|^sleep 600'",
            "qselect -s Q -N "));
  }

  @Test
  void underGridEngine() throws IOException {
    compare(
        new Dialect(
            () -> Cluster.gridEngine(16),
            EnumSet.complementOf(EnumSet.of(Shape.LAUNCHED, Shape.TWO_NODES)),
            shape ->
                "qsub -S /bin/bash -r y -j y -o /dev/null -N "
                    + shape
                    + (shape == Shape.ARRAY ? " -t 1-2" : ""),
            shape -> "",
            "qmod -d '*@n1'; qmod -rq '*@n1'",
            "pgrep sge_shepherd",
            "qstat -s p -g d | grep -F "));
  }

  private static void compare(Dialect dialect) throws IOException {
    Set<Shape> alone;
    try (Cluster cluster = dialect.cluster().start()) {
      submitAll(cluster, dialect);
      cluster.sh(dialect.evict());
      cluster.await(dialect.running(), "");
      alone = saved(cluster, dialect);
    }
    try (Cluster cluster = dialect.cluster().start()) {
      submitAll(cluster, dialect);
      cluster.node.set("grace-preempt", "auto").set("grace-checkpoint", "auto");
      cluster.evict();
      System.out.println("Under the scheduler alone, these saved: " + alone);
      assertThat(saved(cluster, dialect))
          .as("%s%n%s", cluster.node.journal(), cluster.sh("tail $DIR/out/*"))
          .containsAll(alone)
          .isEqualTo(dialect.shapes());
      cluster.assertNotes("forwarded", "TERM saved");
      assertThat(cluster.node.box.exists("out/next-command")).isFalse();
      for (Shape shape : EnumSet.of(Shape.CHAIN, Shape.PIPELINE, Shape.OPEN_MPI)) {
        cluster.await(dialect.queued() + shape + " | wc -l", "1");
      }
    }
  }

  private static void submitAll(Cluster cluster, Dialect dialect) {
    for (Shape shape : dialect.shapes()) {
      String submit = dialect.submit().apply(shape);
      cluster.writeJob(shape.script(dialect.launch().apply(shape), submit));
      cluster.sh("cd $DIR/out; " + submit + " $DIR/job.sh");
    }
    dialect.shapes().forEach(shape -> cluster.awaitReady(shape.notes()));
  }

  private static Set<Shape> saved(Cluster cluster, Dialect dialect) {
    return dialect.shapes().stream()
        .filter(
            shape ->
                Stream.of(shape.notes()).allMatch(name -> cluster.notes(name).endsWith("saved")))
        .collect(Collectors.toCollection(TreeSet::new));
  }
}
