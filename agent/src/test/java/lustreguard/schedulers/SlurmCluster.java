package lustreguard.schedulers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import lustreguard.testing.Node;

/** Real Slurm, and jobs whose application notes the signals that it gets. */
final class SlurmCluster implements AutoCloseable {
  /** Then a name, and the signal on which it saves. */
  static final String APP = "python3 -IS $DIR/application.py ";

  final Cluster cluster;
  final Node node;

  /** Takes variables for slurm.sh, in place of one node with 16 slots and proctrack/cgroup. */
  SlurmCluster(String version, String variables) throws IOException {
    cluster = Cluster.slurm(version, "CPUS=16 PROCTRACK=cgroup " + variables);
    node = cluster.node;
    node.set("grace-preempt", "1m").set("grace-checkpoint", "1m");
  }

  /** The job starts outside Lustre, and so holds nothing unless its script says so. */
  String submit(String options, String script) {
    node.box.write("job.sh", "#!/bin/bash\n" + script + "\n");
    return cluster.sh("cd $DIR/out; sbatch --parsable " + options + " $DIR/job.sh");
  }

  String submitDependantOf(String job) {
    return submit("--dependency=afterok:" + job, "touch $DIR/out/dependant");
  }

  String show(String job) {
    return cluster.sh("scontrol show job " + job);
  }

  void awaitState(String job, String regex) {
    cluster.await("scontrol show job " + job, ".*JobState=" + regex + ".*");
  }

  void assertRequeuedOnce(String... jobs) {
    for (String job : jobs) {
      awaitState(job, "\\w+ .*Restarts=[1-9]");
      assertThat(show(job)).contains(" Restarts=1 ");
    }
  }

  void assertStillWaits(String dependant, String job) {
    assertThat(show(dependant)).contains("JobState=PENDING", "Dependency=afterok:" + job + "(");
    assertThat(node.box.exists("out/dependant")).isFalse();
  }

  @Override
  public void close() {
    cluster.close();
  }
}
