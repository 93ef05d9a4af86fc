package lustreguard.schedulers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import lustreguard.testing.Fixtures;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** examples/slurm/health-check, as real slurmd runs it. */
@Isolated
@Tag("system")
class HealthCheckIT {
  private static final String STATE = "sinfo -hN -o '%T %E'";

  @Test
  void itDrainsAnUnguardedNodeAndUndoesOnlyItsOwnDrain() throws IOException {
    try (Cluster cluster = Cluster.slurm()) {
      cluster.await(STATE, "idle none");
      // A problem for check, but no reason to drain.
      cluster.node.set("report-dir", "/proc/no-share");
      cluster.node.box.write(
          "lustre-guard",
          "#!/bin/sh\nDIR=%s JAVA_HOME=%s; export JAVA_HOME; exec %s\n"
              .formatted(
                  cluster.node.box.path(""),
                  System.getProperty("java.home"),
                  cluster.node.commandLine("\"$@\"")));
      cluster.node.box.write("health-check", Fixtures.projectFile("examples/slurm/health-check"));
      cluster.sh(
          """
          cp $DIR/lustre-guard /usr/bin/
          printf '%s\\n' HealthCheckProgram=$DIR/health-check HealthCheckInterval=10 >>/etc/slurm/slurm.conf
          scontrol reconfigure""");
      cluster.await(STATE, "drained unguarded: the agent is not running");

      cluster.startAgent();
      cluster.await(STATE, "idle none");

      cluster.sh("scontrol update NodeName=n1 State=DRAIN Reason='bad DIMM'; $DIR/health-check");
      assertThat(cluster.sh(STATE)).isEqualTo("drained bad DIMM");
    }
  }
}
