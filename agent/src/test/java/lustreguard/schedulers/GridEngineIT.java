package lustreguard.schedulers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import lustreguard.testing.Await;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated
@Tag("system")
class GridEngineIT {
  private static final String DISABLED = "qselect -qs d 2>/dev/null";

  @AutoClose Cluster cluster;

  @BeforeEach
  void startGridEngine() throws IOException {
    cluster = new Cluster("gridengine");
  }

  private String submit(String options) {
    cluster.node.box.write(
        "job.sh",
        "#!/bin/sh\ntouch " + cluster.node.box.path("started") + ".$JOB_ID\nexec sleep 600\n");
    return cluster
        .sh("cd $DIR/lustre; qsub -terse -cwd -q all.q " + options + " $DIR/job.sh")
        .replaceFirst("\\..*", "");
  }

  private String run(String options) {
    String id = submit(options);
    Await.until(() -> cluster.node.box.exists("started." + id));
    awaitJob(id, "r");
    return id;
  }

  private void awaitJob(String id, String state) {
    cluster.await("qstat | awk '$1 == " + id + " { print $5 }'", state);
  }

  @Test
  void aJobIsRequeuedOnlyIfItMayBeAndNoneStartsUntilTheRestore() {
    String rerunnable = run("-r y");
    String task = run("-r y -t 3-3");
    String once = run("-r n");
    String waiting = submit("");
    cluster.sh("qmod -d other.q@n1");

    cluster
        .evict()
        .says("job " + rerunnable + " requeued")
        .says("job " + task + ".3 requeued")
        .says("job " + once + " not requeued");
    awaitJob(rerunnable, "Rq");
    awaitJob(once, "");
    cluster.sh("sleep 3");
    awaitJob(waiting, "qw");

    cluster.node.command("restore").succeeds().says("reopened");
    awaitJob(rerunnable, "R[rt]");
    assertThat(cluster.sh(DISABLED)).isEqualTo("other.q@n1");
  }

  @Test
  void withSchedulerNoneTheJobFails() {
    String job = run("-r y");
    cluster.node.set("scheduler", "none");
    cluster.evict();
    cluster.await("qacct -j " + job + " 2>&1", ".*exit_status +143.*");
    awaitJob(job, "");
  }

  @Test
  void theNextBootReopensTheNode() {
    cluster.evict();
    assertThat(cluster.sh(DISABLED)).contains("all.q@n1");
    cluster.reboot().says("reopened this node");
    cluster.await(DISABLED, "");
  }
}
