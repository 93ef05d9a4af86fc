package lustreguard.schedulers;

import java.io.IOException;
import java.nio.file.Path;
import lustreguard.testing.Build;
import lustreguard.testing.FakeJetpack;
import lustreguard.testing.Fixtures;
import lustreguard.testing.Node;
import lustreguard.testing.Program;

/** Fills a folder as a night would: on each node the agent, real Slurm, and jobs that run. */
public final class RealNight implements AutoCloseable {
  private static final String SAVES = "exec " + SlurmCluster.APP + "app ";
  private static final String RUNS = "echo ready >$DIR/out/%s; cd $DIR/lustre; sleep 600";
  private static final String SAVES_FOR_EVER =
      "trap 'while :; do echo more; sleep 0.1; done >$DIR/lustre/checkpoint' TERM; "
          + RUNS.formatted("app")
          + " & wait";

  private final SlurmCluster slurm;
  private final Node node;
  private final Path folder;

  /** Nodes htc-11 to htc-41 go, whose jobs are numbered from 48100, 48200 and so on. */
  public static void write(Path folder) throws IOException {
    try (RealNight night = new RealNight(folder, 1, "Standard_F72s_v2")) {
      night.run("-J forecast", "#SBATCH --signal=B:USR1@60\n" + SAVES + "USR1", "app");
      night.run("-J plot", RUNS.formatted("plot"), "plot");
      night.evict("Preempt 120");
    }
    try (RealNight night = new RealNight(folder, 2, "Standard_HB120rs_v3")) {
      night.run("-J openfoam", SAVES_FOR_EVER, "app");
      night.node.set("grace-preempt", "3s");
      night.evict("Preempt 30");
    }
    try (RealNight night = new RealNight(folder, 3, "Standard_F72s_v2")) {
      night.run("-J align --no-requeue", SAVES + "TERM", "app");
      night.evict("Terminate 300");
    }
    try (RealNight night = new RealNight(folder, 4, "Standard_F72s_v2")) {
      night.run("-J monte-carlo", RUNS.formatted("app"), "app");
      night.slurm.cluster.startAgent();
      night.slurm.cluster.await("cat $DIR/reports/nodes/*.node.json", ".*\"48400\".*");
      night.node.agent().crash();
    }
  }

  private RealNight(Path folder, int number, String size) throws IOException {
    this.folder = folder;
    slurm =
        new SlurmCluster(
            Cluster.slurmVersions().get(0),
            "PREFIX=htc-%d SETTINGS=FirstJobId=48%1$d00".formatted(number));
    node = slurm.node;
    FakeJetpack.install(node, false);
    node.box.sh("sed -i s/demo-hpc-7/htc-" + number + "1/ $DIR/jetpack/bin/jetpack");
    node.box.write("metadata.py", Fixtures.resource("schedulers/metadata.py"));
    node.box.start("exec python3 -I $DIR/metadata.py htc_" + number + " " + size).says("listening");
    node.set("endpoint", "http://127.0.0.1:8170")
        .set("grace-preempt", "auto")
        .set("grace", "auto")
        .set("grace-checkpoint", "auto");
  }

  private void run(String options, String script, String note) {
    slurm.submit(options, script);
    slurm.cluster.awaitReady(note);
  }

  private void evict(String event) {
    Program agent = slurm.cluster.startAgent();
    node.box.sh("cd $DIR; echo " + event + " >draft; mv draft event");
    agent.says("acknowledged");
  }

  @Override
  public void close() {
    try {
      Build.run("cp -r \"$1/.\" \"$2\"", node.box.reach("reports").toString(), folder.toString());
    } finally {
      slurm.close();
    }
  }
}
