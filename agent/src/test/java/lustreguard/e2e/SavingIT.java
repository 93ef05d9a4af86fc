package lustreguard.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import lustreguard.testing.EndToEnd;
import lustreguard.testing.FakeAzure;
import lustreguard.testing.Hold;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * With the default grace. A saver goes on until the test lets it finish, which is once a holder
 * that is not saving has been killed, so no case depends on how fast the machine is.
 */
@EndToEnd
class SavingIT {
  private static final String UNTIL_TOLD =
      "until [ -e $DIR/finish ]; do sleep 0.05; done; echo state >$M/job/checkpoint";

  @AutoClose final Node node = new Node().set("grace-preempt", "AUTO");

  SavingIT() {
    node.set("report-dir", node.box.path("reports"));
  }

  /**
   * Python that runs {@code setUp}, holds a file, and then runs {@code then}. Both can call save.
   */
  private Program python(String setUp, String then) {
    return node.job(
        """
        py 'def save(*_):
            while not os.path.exists(M + "/../finish"): time.sleep(0.05)
            open(M + "/job/checkpoint", "w").close(); os._exit(0)
        %s
        f = open(M + "/job/data"); %s'"""
            .formatted(setUp, then));
  }

  private String evictUntilTheOthersAreKilled() {
    Program stubborn = Hold.IGNORES_SIGTERM.start(node);
    node.startAgent();
    String event = node.azure.publish("Preempt", 600, List.of(FakeAzure.VM));
    assertThat(stubborn.status()).isEqualTo(Node.KILLED);
    return event;
  }

  private void finish(String event) {
    assertThat(node.isReleased()).as(node.journal()).isFalse();
    node.box.write("finish", "");
    node.assertAcknowledged(event);
  }

  private String fateOf(Program process, String event) {
    for (JsonNode victim : node.record(event).at("/fileSystems/0/victims")) {
      if (victim.get("pid").asInt() == process.pid()) {
        return victim.get("fate").asText();
      }
    }
    throw new AssertionError("the record lacks pid " + process.pid() + ":\n" + node.journal());
  }

  @Test
  void everyKindOfSaverOutlastsThoseThatAreNotSaving() {
    List<Program> savers =
        List.of(
            python("signal.signal(15, save)", "rest()"),
            python(
                "signal.signal(15, lambda *_: (signal.signal(15, signal.SIG_IGN), save()))",
                "rest()"),
            python(
                "signal.signal(15, lambda *_: (signal.signal(15, signal.SIG_DFL), save()))",
                "rest()"),
            python("signal.signal(15, lambda *_: (f.close(), save()))", "rest()"),
            python(
                "signal.pthread_sigmask(signal.SIG_BLOCK, [15])",
                "print(\"ready\", flush=True); signal.sigwait([15]); save()"),
            python(
                "signal.pthread_sigmask(signal.SIG_BLOCK, [15]); threading.Thread(target=lambda: (signal.sigwait([15]), save())).start()",
                "rest()"));
    Program plain = Hold.OPEN_FILE.start(node);
    Program shell =
        node.job(
            "cd $M; mkfifo $DIR/keys; echo 'trap : TERM; echo ready; while :; do read; done' >$DIR/rc; exec bash --rcfile $DIR/rc -i <>$DIR/keys");
    String event = evictUntilTheOthersAreKilled();
    assertThat(shell.status()).isEqualTo(Node.KILLED);
    finish(event);
    for (Program saver : savers) {
      saver.succeeds();
      assertThat(fateOf(saver, event)).as("%s", saver).isEqualTo("saved");
    }
    assertThat(List.of(fateOf(plain, event), fateOf(shell, event))).containsOnly("ended");
  }

  @Test
  void thoseThatDoASaversWritingAreNotKilledUnderIt() {
    Program viaNewChild =
        node.job(
            "cd $M; save() { "
                + UNTIL_TOLD
                + "; }; trap '(save); exit $?' TERM; mkfifo $DIR/idle; echo ready; read <>$DIR/idle");
    Program viaOldChild =
        node.job(
            "cd $M; (trap '' TERM; echo ready; "
                + UNTIL_TOLD
                + ") & trap 'wait $!; exit $?' TERM; wait");
    finish(evictUntilTheOthersAreKilled());
    viaNewChild.succeeds();
    viaOldChild.succeeds();
  }

  @Test
  void aWriterThatASaverLeavesBehindMayFinish() {
    node.job(
        """
        save() { until [ -e $DIR/finish ]; do echo more; sleep 0.05; done >$M/job/checkpoint; touch $DIR/whole; }
        cd $M; trap 'save & exit 0' TERM; mkfifo $DIR/idle; echo ready; read <>$DIR/idle""");
    finish(evictUntilTheOthersAreKilled());
    assertThat(node.box.exists("whole")).as(node.journal()).isTrue();
  }

  @Test
  void aContainersInitIsNotKilledUnderItsSaver() {
    node.box.write(
        "inner",
        "trap '"
            + UNTIL_TOLD
            + "; touch $DIR/whole; exit 0' TERM; mkfifo $DIR/idle; echo ready; read <>$DIR/idle");
    node.job("export M; exec unshare -pf bash -c 'cd $M; bash $DIR/inner; true'");
    finish(evictUntilTheOthersAreKilled());
    assertThat(node.box.exists("whole")).as(node.journal()).isTrue();
  }

  @Test
  @Tag("system")
  void aJavaProgramsShutdownHookIsASave() {
    node.box.write(
        "Saver.java",
        """
        class Saver {
          public static void main(String[] paths) throws Exception {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
              while (!new java.io.File(paths[0]).exists()) java.util.concurrent.locks.LockSupport.parkNanos(50_000_000);
            }));
            System.out.println("ready");
            Thread.sleep(600_000);
          }
        }""");
    Program java =
        node.job(
            "cd $M; exec "
                + System.getProperty("java.home")
                + "/bin/java $DIR/Saver.java $DIR/finish");
    String event = evictUntilTheOthersAreKilled();
    finish(event);
    assertThat(java.status()).isEqualTo(Node.TERMINATED);
    assertThat(fateOf(java, event)).isEqualTo("saved");
  }

  @Test
  void aSaveThatOutlastsItsTimeIsCutShort() {
    Program saver = python("signal.signal(15, save)", "rest()");
    String event = evictUntilTheOthersAreKilled();
    node.endGrace();
    node.assertAcknowledged(event);
    assertThat(saver.status()).isEqualTo(Node.KILLED);
    assertThat(fateOf(saver, event)).isEqualTo("cut-short");
    assertThat(node.record(event).get("summary").asText()).contains("2 killed, 1 while saving");
  }

  @Test
  void aRestartedAgentKnowsWhoWasSaving() {
    node.withRareDeviceNumber();
    Program saver =
        python(
            "signal.signal(15, lambda *_: (signal.signal(15, signal.SIG_IGN), save()))", "rest()");
    String event = evictUntilTheOthersAreKilled();
    node.crashDuringGrace();
    node.startAgent().says("the mount stays for those that are still saving");
    finish(event);
    saver.succeeds();
  }
}
