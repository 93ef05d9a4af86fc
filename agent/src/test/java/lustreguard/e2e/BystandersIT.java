package lustreguard.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import lustreguard.testing.Await;
import lustreguard.testing.EndToEnd;
import lustreguard.testing.Hold;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import lustreguard.testing.Require;
import lustreguard.testing.Sandbox;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Processes that hold nothing: none is killed for it, and none keeps the file system held. */
@EndToEnd
class BystandersIT {
  private static final String MAY_BE_TRACED = "libc.prctl(0x59616d61, ctypes.c_long(-1)); ";
  private static final String MANY_FILES =
      "null = os.open(\"/dev/null\", 0); [os.dup(null) for _ in range(900)]\n";

  @AutoClose final Node node = new Node();

  /** The kernel's own mount for a message queue is in no table, and takes the lowest free id. */
  @Test
  void oneThatGetsTheMountIdOfAnEndedContainerIsSpared() {
    Sandbox.requireRoot();
    Program container = Hold.CONTAINER.start(node);
    Hold.IGNORES_SIGTERM.start(node);
    Program innocent =
        node.bystander(
            """
            py 'print("ready", flush=True)
            while not os.path.exists(M + "/../go"): time.sleep(0.02)
            for _ in range(200):
                assert libc.unshare(0x8000000) == 0
                assert libc.mq_open(b"/q", os.O_CREAT | os.O_RDWR, 0o600, (ctypes.c_long * 8)(0, 1, 128)) >= 0
            print("taken", flush=True); time.sleep(600)'""");
    String event = node.beginSlowEviction();
    assertThat(container.status()).isEqualTo(Node.TERMINATED);
    node.box.write("go", "");
    innocent.says("taken");
    node.endGrace();
    node.assertAcknowledged(event);
  }

  /** It asks to hear of the holder's exit, as strace and gdb do, and then runs {@code then}. */
  private Program tracerOf(Program holder, String then) {
    return node.job(
        "py 'assert libc.ptrace(0x4206, %d, None, ctypes.c_long(0x40)) == 0; %s'"
            .formatted(holder.pid(), then));
  }

  private Program traceableHolder() {
    return node.job("py '" + MAY_BE_TRACED + "f = open(M + \"/job/data\"); rest()'");
  }

  @Test
  void aSuspendedTracerIsContinued() {
    Program holder = traceableHolder();
    Program tracer =
        tracerOf(
            holder,
            "print(\"ready\", flush=True); os.kill(os.getpid(), signal.SIGSTOP); libc.ptrace(17, %d, None, None); time.sleep(600)"
                .formatted(holder.pid()));
    Await.until(() -> node.box.sh("cat /proc/" + tracer.pid() + "/status").contains("T (stopped)"));
    node.evict();
    assertThat(node.journal()).contains("SIGCONT to pid " + tracer.pid() + ",");
  }

  @Test
  void aTracerThatDoesNotLetGoIsKilledAndSoIsItsOwn() {
    Program tracer = tracerOf(traceableHolder(), MAY_BE_TRACED + "rest()");
    Program second = tracerOf(tracer, "rest()");
    node.bystander("rest");
    node.evict();
    assertThat(List.of(tracer.status(), second.status())).containsOnly(Node.KILLED);
    assertThat(node.journal()).contains("(tracer of pid " + tracer.pid() + ")");
  }

  @Test
  @Tag("system")
  void aFrozenHolderIsThawedAlone() {
    Sandbox.requireRoot();
    Program mount =
        node.box.start("mkdir $DIR/freezer; mount -n -t cgroup -o freezer freezer $DIR/freezer");
    Require.that(mount.status() == 0, "the freezer cgroup (" + mount.err().strip() + ")");
    Program holder = Hold.OPEN_FILE.start(node);
    Program other = node.bystander("rest");
    String group = node.box.sh("mktemp -d $DIR/freezer/paused.XXXXXX").strip();
    try {
      node.box.sh(
          "cd %s; echo %d >cgroup.procs; echo %d >cgroup.procs; echo FROZEN >freezer.state; cd /"
              .formatted(group, holder.pid(), other.pid()));
      node.evict();
      assertThat(node.box.sh("cat " + group + "/freezer.state " + group + "/cgroup.procs"))
          .isEqualToIgnoringWhitespace("FROZEN " + other.pid());
    } finally {
      node.box.sh(
          "echo THAWED >%1$s/freezer.state; for pid in $(<%1$s/cgroup.procs); do echo $pid >%1$s/../cgroup.procs || true; done; rmdir %1$s"
              .formatted(group));
    }
  }

  /** Python for so many threads, each of which first runs that. */
  private static String threads(int count, String first) {
    return """
        threading.stack_size(1 << 16); begun = threading.Semaphore(0)
        for _ in range(%d): threading.Thread(target=lambda: (%s, begun.release(), libc.pause())).start(); begun.acquire()
        """
        .formatted(count, first);
  }

  @Test
  void oneWhoseMainThreadHasLeftDoesNotKeepTheSweepAway() {
    Sandbox.requireRoot();
    node.bystander(
        "py '"
            + MANY_FILES
            + threads(1000, "None")
            + "print(\"ready\", flush=True); libc.pthread_exit(None)'");
    Hold.HIDDEN_FROM_PROC.start(node);
    node.evict();
    assertThat(node.journal()).doesNotContain("cannot be read yet");
  }

  @Test
  @Tag("system")
  void norDoesOneThatTakesForEverToRead() {
    Sandbox.requireRoot();
    node.bystander(
        "ulimit -n 4096; py '"
            + MANY_FILES.replace("900", "4000")
            + threads(4000, "libc.unshare(0x400)")
            + "rest()'");
    Hold.HIDDEN_FROM_PROC.start(node);
    node.evict();
  }
}
