package lustreguard.schedulers;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import lustreguard.testing.Await;
import lustreguard.testing.Fixtures;
import lustreguard.testing.Node;
import lustreguard.testing.Require;

/** Real Slurm, and jobs whose application notes the signals that it gets. */
final class SlurmCluster implements AutoCloseable {
  /** Then a name, and the signal on which it saves. */
  static final String APP = "python3 -IS $DIR/application.py ";

  final Cluster cluster;
  final Node node;

  SlurmCluster(String proctrack, int nodes) throws IOException {
    Require.command("python3");
    cluster = new Cluster("slurm", "CPUS=16 PROCTRACK=" + proctrack + " NODES=" + nodes);
    node = cluster.node;
    node.box.write("application.py", Fixtures.resource("schedulers/application.py"));
    node.box.sh("mkdir $DIR/out");
    node.set("report-dir", node.box.path("reports"))
        .set("grace-preempt", "1m")
        .set("grace-checkpoint", "1m");
  }

  /** The job starts outside Lustre, and so holds nothing unless its script says so. */
  String submit(String options, String script) {
    node.box.write("job.sh", "#!/bin/bash\n" + script + "\n");
    return cluster.sh("cd $DIR/out; sbatch --parsable " + options + " $DIR/job.sh");
  }

  String submitDependantOf(String job) {
    return submit("--dependency=afterok:" + job, "touch $DIR/out/dependant");
  }

  void awaitReady(String... names) {
    for (String name : names) {
      Await.until(
          () -> notes(name).startsWith("ready"),
          () -> cluster.sh("squeue; tail $DIR/out/* $DIR/slurm/*.log"));
    }
  }

  String notes(String name) {
    return node.box.read("out/" + name).strip();
  }

  void assertNotes(String name, String afterReady) {
    assertThat(notes(name)).as("%s:%n%s", name, node.journal()).isEqualTo("ready " + afterReady);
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

  /** The record's entry for the job with that id or array id. */
  JsonNode recorded(String job) {
    JsonNode jobs = Fixtures.json(cluster.sh("cat $DIR/reports/*.json")).at("/scheduler/jobs");
    for (JsonNode entry : jobs) {
      if (entry.get("id").asText().equals(job) || entry.get("arrayId").asText().equals(job)) {
        return entry;
      }
    }
    throw new AssertionError("no job " + job + " in " + jobs);
  }

  @Override
  public void close() {
    cluster.close();
  }
}
