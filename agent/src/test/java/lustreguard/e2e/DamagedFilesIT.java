package lustreguard.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import lustreguard.testing.Await;
import lustreguard.testing.CapturedClient;
import lustreguard.testing.EndToEnd;
import lustreguard.testing.FakeAzure;
import lustreguard.testing.Fixtures;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import lustreguard.testing.Sandbox;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The files note, with real fanotify. A captured client beside the stand-in loses the data. */
@EndToEnd
class DamagedFilesIT {
  @AutoClose final Node node = new Node();

  @BeforeEach
  void report() {
    Sandbox.requireRoot();
    node.set("report-dir", node.box.path("reports"));
  }

  private void startWithAnOstThatTakesNothing() {
    CapturedClient.show(node, "2.15");
    node.box.sh("echo 4000000000 | tee /sys/fs/lustre/osc/*-OST0000-*/cur_dirty_bytes");
    node.set("grace-preempt", "10m").startAgent().says("guarding");
  }

  private String giveUp() {
    String event = node.azure.publish("Preempt", 12, List.of(FakeAzure.VM));
    node.agent().matches("(?s)gave up .* of unwritten data.* may be incomplete");
    return event;
  }

  /**
   * A note is written on the way too, and the last may come after the agent has stopped waiting.
   */
  private JsonNode awaitNote(String event, Predicate<JsonNode> wanted) {
    Supplier<String> text =
        () -> node.box.read("reports/nodes/" + FakeAzure.VM + "-" + event + ".files.json");
    Await.until(() -> !text.get().isEmpty() && wanted.test(Fixtures.json(text.get())), text);
    return Fixtures.json(text.get());
  }

  /** By their paths below the job's directory. */
  private Map<String, JsonNode> files(JsonNode note) {
    Map<String, JsonNode> files = new TreeMap<>();
    for (JsonNode file : note.path("files")) {
      files.put(file.path("path").asText().replace(node.box.path("lustre/job") + "/", ""), file);
    }
    return files;
  }

  @Test
  void afterALossEveryWrittenFileIsNamedUnderItsLastName() {
    startWithAnOstThatTakesNothing();
    node.box.sh(
        """
        cd $DIR/lustre/job
        %s sh -c 'echo x >ended; mkdir -p step.tmp/deep; echo x >step.tmp/deep/part'
        echo x >removed; rm removed
        echo x >draft; ln draft linked; rm draft
        echo x >there; mv there back; mv back there; mv there back
        cat data >/dev/null
        """
            .formatted(Node.AS_USER));
    node.job(
        """
        export SLURM_JOB_ID=12; cd $M/job
        py 'def save(*_):
            with open("checkpoint.tmp", "w") as file: file.write("state")
            os.rename("checkpoint.tmp", "checkpoint"); os.rename("step.tmp", "step")
        signal.signal(signal.SIGTERM, save); log = open("log", "w"); rest()'
        """);

    Set<String> names = Set.of("ended", "step/deep/part", "linked", "back", "checkpoint", "log");
    Map<String, JsonNode> files =
        files(awaitNote(giveUp(), note -> files(note).keySet().equals(names)));
    assertThat(files.get("ended").path("uid").asInt()).isEqualTo(20001);
    assertThat(files.get("log").path("job").asText()).isEqualTo("12");
    assertThat(node.journal()).contains("6 files may be incomplete").doesNotContain("job/");
  }

  @Test
  void withNoLossOnlyAKilledWritersUnfinishedFilesAreNamed() {
    node.startAgent().says("guarding");
    node.box.sh("echo x >$DIR/lustre/job/whole");
    String deep = ("d".repeat(200) + "/").repeat(8);
    node.job(
        """
        cd $M/job; mkdir -p %s; trap '' TERM
        py 'libc.mmap.restype = ctypes.c_void_p
        fd = os.open("mapped", os.O_RDWR | os.O_CREAT); os.ftruncate(fd, 4096)
        libc.mmap(None, ctypes.c_size_t(4096), 3, 1, fd, ctypes.c_long(0)); os.close(fd)
        many = [open("f" + str(i), "w") for i in range(300)]; deep = open("%<slong", "w")
        rest()'
        """
            .formatted(deep));

    JsonNode note = awaitNote(node.evict(), found -> files(found).size() == 302);
    assertThat(files(note)).containsKeys("mapped", "f299", deep + "long");
    assertThat(note.path("cut").asBoolean(true)).isFalse();
  }

  @Test
  void withNoLossWhatAJobSavedOnItsSignalIsNotNamed() {
    node.set("grace-preempt", "10m").startAgent().says("guarding");
    node.job("exec 3>$M/job/unfinished; rest");
    node.job(
        """
        py 'def save(*_):
            os.write(os.open(M + "/job/saved", os.O_WRONLY | os.O_CREAT), b"state"); os._exit(0)
        signal.signal(signal.SIGTERM, save); os.chdir(M); rest()'
        """);
    awaitNote(node.evict(), note -> files(note).keySet().equals(Set.of("unfinished")));
  }

  @Test
  @Tag("system")
  void aListThatIsCutOrHasMissedEventsSaysSo() {
    startWithAnOstThatTakesNothing();
    Program agent = node.agent();
    agent.signal("STOP");
    node.box.sh(
        "for i in $(seq $((1000 + $(cat /proc/sys/fs/fanotify/max_queued_events 2>/dev/null || echo 16384)))); do : >$DIR/lustre/job/$i; done");
    agent.signal("CONT");

    JsonNode note = awaitNote(giveUp(), found -> found.path("cut").asBoolean());
    assertThat(note.path("files").size()).isBetween(1000, 10_000);
    assertThat(note.path("gaps").toString()).contains("faster than the agent could follow");
    assertThat(node.journal()).contains("the list is cut", "the list may be incomplete");
  }

  @Test
  void theWatchKeepsNoFileSystemAndFollowsARemount() {
    node.startAgent().says("guarding");
    node.box.sh(
        "mkdir $DIR/lustre/job/new; echo x >$DIR/lustre/job/new/file; umount -n $DIR/lustre");
    Await.until(node::isReleased);
    Await.until(() -> marks() == 0);
    node.guard("lustre");
    Await.until(() -> marks() == 1);
  }

  private int marks() {
    String count = "cat /proc/%d/fdinfo/* 2>/dev/null | grep -c '^fanotify sdev' || true";
    return Integer.parseInt(node.box.sh(count.formatted(node.agent().pid())).strip());
  }
}
