package lustreguard.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import lustreguard.testing.Await;
import lustreguard.testing.EndToEnd;
import lustreguard.testing.Hold;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A second SIGTERM would cut a checkpoint short, and a second seal would outlast the restore. */
@EndToEnd
class TwoReleasersIT {
  @AutoClose final Node node = new Node().withRareDeviceNumber();

  private Program job;
  private String mountsBefore;

  @BeforeEach
  void startAJob() {
    mountsBefore = node.mounts();
    job = Hold.countingSigterms(node);
  }

  /** Returns once the command has something to say, which it has when it acts or has to wait. */
  private Program release() {
    Program command = node.command("release --grace 10m");
    Await.until(() -> !command.err().isEmpty() || !command.isRunning(), command::toString);
    return command;
  }

  private void assertReleasedOnce(Program... commands) {
    for (Program command : commands) {
      assertThat(command.succeeds().out()).contains("outcome released");
    }
    assertThat(node.isReleased()).isTrue();
    assertThat(job.out()).containsOnlyOnce("asked");
    assertThat(node.mounts()).containsOnlyOnce("lustre-guard-seal");
    node.command("restore").succeeds();
    assertThat(node.mounts()).isEqualTo(mountsBefore);
  }

  @Test
  @Tag("system")
  void aCommandDuringTheAgentsRelease() {
    String event = node.beginSlowEviction();
    job.says("asked");
    Program command = release();
    node.assertUntouched(job);
    node.endGrace();
    node.assertAcknowledged(event);
    assertReleasedOnce(command);
  }

  @Test
  void anEventDuringACommandsReleaseIsNotKeptWaitingByItsLongerGrace() {
    node.startAgent();
    Program command = release();
    job.says("asked");
    node.evict();
    assertReleasedOnce(command);
  }

  @Test
  @Tag("system")
  void twoCommandsAtTheSameMoment() {
    Program first = node.command("release --grace 3s");
    assertReleasedOnce(first, node.command("release --grace 3s"));
  }

  @Test
  @Tag("system")
  void aCommandFinishesForOneThatWasKilled() {
    Program first = release();
    job.says("asked");
    Await.until(() -> node.box.read("state/release.json").contains("SIGTERM"));
    Program second = node.command("release --grace 3s");
    Await.until(() -> !second.err().isEmpty(), second::toString);
    first.crash();
    assertReleasedOnce(second);
  }
}
