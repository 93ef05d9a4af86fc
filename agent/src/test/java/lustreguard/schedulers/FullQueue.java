package lustreguard.schedulers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import lustreguard.testing.Program;
import lustreguard.testing.Sandbox;

/**
 * For scripts/bench: how soon each job of a full node has its first signal, beside a long queue.
 */
public final class FullQueue {
  private static final int RUNNING = 176;
  private static final String SCRIPT =
      """
      trap 'echo $EPOCHREALTIME >$DIR/out/signalled.$SLURM_JOB_ID; exit' TERM USR1
      touch $DIR/out/ready.$SLURM_JOB_ID; sleep 600 & wait""";

  private FullQueue() {}

  /** Half of the jobs ask for a warning. */
  public static void report(int pending) throws IOException {
    String settings =
        "SETTINGS=$'MaxArraySize=%d\\nMaxJobCount=%d'"
            .formatted(pending + 1, 2 * pending + RUNNING);
    try (SlurmCluster slurm =
        new SlurmCluster(Cluster.slurmVersions().get(0), "CPUS=" + RUNNING + " " + settings)) {
      Cluster cluster = slurm.cluster;
      for (String warning : List.of("", "#SBATCH --signal=B:USR1\n")) {
        slurm.submit("-D $DIR/lustre -o /dev/null --array=1-" + RUNNING / 2, warning + SCRIPT);
      }
      cluster.await("ls $DIR/out | grep -c ready", Integer.toString(RUNNING));
      // To change some of an array's tasks makes each a job of its own.
      String held = slurm.submit("--hold --array=0-" + pending, "true");
      cluster.sh("scontrol update 'JobId=%s_[1-%d]' Comment=split".formatted(held, pending));
      cluster.await(
          "squeue -h -t PENDING -O JobID | sort -u | wc -l", Integer.toString(pending + 1));
      slurm.node.use(Sandbox.LAUNCHER).set("grace-preempt", "auto").set("grace-checkpoint", "auto");
      cluster.startAgent();
      cluster.sh("sleep 6");
      Program agent = cluster.raise("Preempt").says("acknowledged");
      print(cluster, agent, pending);
    }
  }

  private static void print(Cluster cluster, Program agent, int pending) {
    String first =
        agent
            .err()
            .lines()
            .filter(line -> line.contains("names this VM"))
            .findFirst()
            .orElseThrow();
    double notice = Instant.parse(first.split(" ", 2)[0]).toEpochMilli() / 1e3;
    List<Double> delays =
        cluster
            .sh("cat $DIR/out/signalled.*")
            .lines()
            .map(time -> Double.parseDouble(time) - notice)
            .sorted()
            .toList();
    assertThat(delays).hasSize(RUNNING);
    System.out.printf(
        "%d jobs beside %d pending: first signals from %.2f to %.2f s after the notice, %s requeued, peak %s%n",
        RUNNING,
        pending,
        delays.get(0),
        delays.get(RUNNING - 1),
        cluster.sh("squeue -h -r -O RestartCnt | grep -c ^1"),
        cluster.sh(
            "awk '/^VmHWM/ { print int($2 * 1.024 / 1000) \" MB\" }' /proc/"
                + agent.pid()
                + "/status"));
  }
}
