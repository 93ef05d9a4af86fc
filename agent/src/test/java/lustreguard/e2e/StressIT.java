package lustreguard.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import lustreguard.testing.Require;
import lustreguard.testing.Sandbox;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The node at its worst. Nothing is timed: the release only has to be proved. */
@Isolated
@Tag("system")
class StressIT {
  @AutoClose final Node node = new Node().use(Sandbox.LAUNCHER);

  @Test
  void withEveryCoreBusy() {
    node.startAgent();
    node.job(
        "trap '' TERM; cd $M; for i in $(seq $(($(nproc) * 8))); do while :; do :; done & done; rest");
    node.evict();
  }

  @Test
  void withTenThousandHoldersInsideItsHeap() {
    node.startAgent();
    node.job("trap '' TERM; exec 3<$M/job/data; for i in $(seq 9999); do sleep 600 & done; rest");
    node.set("grace-preempt", "0s").evict();
    node.agent().says("10000 killed");
  }

  @ParameterizedTest
  @ValueSource(strings = {"+3d", "-3d"})
  void afterTheClockHasJumped(String jump) {
    Require.command("faketime");
    node.box.write("clock", "+0");
    node.set("grace-preempt", "20s")
        .startAgent(
            "LD_PRELOAD=$(faketime -m -f +0 printenv LD_PRELOAD) FAKETIME_TIMESTAMP_FILE=$DIR/clock FAKETIME_NO_CACHE=1 FAKETIME_DONT_FAKE_MONOTONIC=1 FAKETIME_FORCE_MONOTONIC_FIX=0");
    Program job = node.job("trap 'sleep 1; exit 0' TERM; cd $M; echo ready; sleep 600 & wait");
    node.box.sh("echo " + jump + " >$DIR/next; mv $DIR/next $DIR/clock");
    node.azure.awaitPolls(3);
    node.evict();
    assertThat(job.status()).as("it still had its grace period").isZero();
    assertThat(
            Duration.between(
                    Instant.now(),
                    Instant.parse(
                        node.agent()
                            .says("acknowledged")
                            .err()
                            .replaceFirst("(?s).*\n(\\S+) [^\n]*acknowledged.*", "$1")))
                .abs())
        .isGreaterThan(Duration.ofDays(2));
  }
}
