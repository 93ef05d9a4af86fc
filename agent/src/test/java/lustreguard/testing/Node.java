package lustreguard.testing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A compute node: a sandbox, a tmpfs at $DIR/lustre in Lustre's place, Azure, and the agent. */
public final class Node implements AutoCloseable {
  public static final int KILLED = 128 + 9;
  public static final int TERMINATED = 128 + 15;

  /** Before a command, makes it an ordinary user's. */
  public static final String AS_USER = "setpriv --reuid 20001 --regid 20001 --clear-groups ";

  /** A job of another ordinary user's that holds nothing. Only a sweep would end it. */
  public static final String IDLE_USER = "py 'os.setuid(20002); rest()'";

  private static final String PRELUDE =
      """
      rest() { echo ready; exec sleep 600; }
      py() {
          exec python3 -ISc 'import ctypes, os, signal, socket, sys, threading, time
      libc = ctypes.CDLL(None); M = sys.argv[2]
      def rest(): os.write(1, b"ready"); time.sleep(600)
      exec(sys.argv[1])' "$1" "$M"
      }
      """;

  public final Sandbox box;
  public final FakeAzure azure;

  private final Map<String, Witness> guarded = new ConcurrentHashMap<>();
  private final List<Witness> witnesses = new ArrayList<>();
  private final List<Program> bystanders = new ArrayList<>();
  private final Map<String, String> settings = new LinkedHashMap<>();
  private Path launcher;
  private int fillers;
  private Program agent;

  public Node(String... unshareFlags) {
    box = new Sandbox(unshareFlags);
    box.write("commands/prelude", PRELUDE);
    azure = new FakeAzure(this::isReleased);
    set("endpoint", azure.endpoint())
        .set("state-dir", box.path("state"))
        .set("hooks-dir", box.path("hooks"))
        .set("poll-interval", "100ms")
        .set("grace-preempt", "500ms")
        .set("grace", "500ms");
    guard("lustre");
  }

  /** A line of the settings file, for the commands that follow. */
  public Node set(String key, String value) {
    settings.put(key, value);
    return this;
  }

  /** Another build's bin/lustre-guard, for the commands that follow. */
  public Node use(Path launcher) {
    this.launcher = launcher;
    return this;
  }

  public Witness mount(String name) {
    box.sh(
        "M="
            + Sandbox.word(box.path(name))
            + "; mkdir -p \"$M\"; mount -n -t tmpfs -o size=64m lustrefs \"$M\"; mkdir -m 777 \"$M/job\"; head -c 4096 /dev/zero >\"$M/job/data\"");
    return watch(name);
  }

  public Witness watch(String name) {
    witnesses.add(new Witness(box.reach(name)));
    return witnesses.get(witnesses.size() - 1);
  }

  public Witness guard(String name) {
    guarded.put(name, mount(name));
    return guarded.get(name);
  }

  /** Guards a new stand-in at this name, and not the one at $DIR/lustre. */
  public Witness guardOnly(String name) {
    box.sh("umount -n $DIR/lustre");
    guarded.clear();
    return guard(name);
  }

  /**
   * For a test that restarts the agent, which then knows a tmpfs by its device number alone. The
   * kernel hands out the lowest free one, so any other test's next mount would take it over. This
   * mounts the stand-in again while hundreds of the low numbers are taken.
   */
  public Node withRareDeviceNumber() {
    return withRareDeviceNumber("lustre");
  }

  /** The same for a stand-in at this name, which takes the place of the one at $DIR/lustre. */
  public Node withRareDeviceNumber(String name) {
    fillers = RareDeviceNumbers.take(count -> guardAboveFillers(name, count));
    return this;
  }

  private void guardAboveFillers(String name, int taken) {
    Program filler =
        job(
            """
            py 'assert libc.unshare(0x20000) == libc.mount(None, b"/", None, 0x44000, None) == 0
            for i in range(%d):
                os.makedirs(M + "-filler/" + str(i))
                assert libc.mount(b"filler", (M + "-filler/" + str(i)).encode(), b"tmpfs", 0, None) == 0
            rest()'
            """
                .formatted(taken));
    guardOnly(name);
    filler.crash();
  }

  public Witness lustre() {
    return guarded.get("lustre");
  }

  public boolean isReleased() {
    return guarded.values().stream().allMatch(Witness::isGone);
  }

  /** Runs bash, with the mount as $M, until it calls rest. {@code py} goes on in Python. */
  public Program job(String script) {
    return job("lustre", script);
  }

  public Program job(String mount, String script) {
    if (script.contains("py '")) {
      Require.command("python3");
    }
    return box.start("M=$DIR/" + mount + "; . $DIR/commands/prelude\n" + script).says("ready");
  }

  /** A job that must outlive the release. */
  public Program bystander(String script) {
    return bystander("lustre", script);
  }

  public Program bystander(String mount, String script) {
    bystanders.add(job(mount, script));
    return bystanders.get(bystanders.size() - 1);
  }

  /** The shell's words for lustre-guard with this node's settings. */
  public String commandLine(String arguments) {
    String file =
        settings.entrySet().stream()
                .map(setting -> setting.getKey() + " = " + setting.getValue() + "\n")
                .collect(joining())
            + guarded.keySet().stream()
                .map(name -> "mount = " + box.path(name) + "\n")
                .collect(joining());
    // An earlier command may be reading it.
    if (!box.read("agent.conf").equals(file)) {
      box.write("agent.conf", file);
    }
    return launcher() + " " + arguments + " --config $DIR/agent.conf";
  }

  /** The shell's word for lustre-guard. */
  public String launcher() {
    return Sandbox.word(launcher == null ? QuickStart.launcher() : launcher);
  }

  public Program command(String arguments) {
    return box.start("exec " + commandLine(arguments));
  }

  public Program startAgent() {
    return startAgent("");
  }

  /**
   * The prefix is for env: variables, then perhaps a wrapper. Returns once the agent has polled.
   */
  public Program startAgent(String prefix) {
    long before = azure.polls();
    launchAgent(prefix);
    Await.until(() -> azure.polls() > before + 1 || !agent.isRunning(), this::journal);
    assertThat(agent.isRunning()).as(journal()).isTrue();
    return agent;
  }

  public Program launchAgent(String prefix) {
    agent = box.start("exec env " + prefix + " " + commandLine("run"));
    return agent;
  }

  public Program agent() {
    return agent;
  }

  public String journal() {
    return agent.err();
  }

  /** The main path. Returns the event's id. */
  public String evict() {
    if (agent == null) {
      startAgent();
    }
    String event = azure.publish("Preempt");
    assertAcknowledged(event);
    // The journal is written in order, but not at once. From here on it has the whole release.
    agent.matches(event + ".* acknowledged");
    return event;
  }

  /**
   * Begins a release whose grace period is over only when its holders and hooks are, or at {@link
   * #endGrace}. Returns the event's id.
   */
  public String beginSlowEviction() {
    set("grace-preempt", "10m").startAgent();
    return azure.publish("Preempt", 110, List.of(FakeAzure.VM));
  }

  /** Where events overlap, the shortest grace period governs. */
  public void endGrace() {
    azure.publish("Terminate", 600, List.of(FakeAzure.VM));
  }

  /** Kills the agent once a successor would know that the holders have had their SIGTERM. */
  public void crashDuringGrace() {
    Await.until(() -> box.read("state/release.json").contains("SIGTERM"), this::journal);
    agent.crash();
  }

  public void assertAcknowledged(String event) {
    Await.until(
        () -> azure.approvals.containsKey(event), () -> "never acknowledged:\n" + journal());
    assertThat(azure.approvals.get(event).safe())
        .as("released before the acknowledgement:\n%s", journal())
        .isTrue();
    azure.awaitPolls(1);
    assertThat(bystanders).as("bystanders:\n%s", journal()).allMatch(Program::isRunning);
  }

  public void assertNotAcknowledged() {
    azure.awaitPolls(10);
    assertThat(azure.approvals).as(journal()).isEmpty();
  }

  /** Waits for the event's record in report-dir. */
  public JsonNode record(String event) {
    String name = settings.get("report-dir") + "/" + FakeAzure.VM + "-" + event + ".json";
    Await.until(() -> box.exists(name), this::journal);
    return Fixtures.json(box.read(name));
  }

  /** The mount point at this name, which is for the shell, takes no late output. */
  public void assertSealed(String name) {
    assertThat(box.start("touch $DIR/" + name + "/late").says("Read-only").status()).isNotZero();
  }

  /** What is mounted under $DIR, in a form that a restore must bring back. */
  public String mounts() {
    return box.sh("findmnt -rn -o TARGET,SOURCE,FSTYPE,OPTIONS | grep \"^$DIR/\" | sort");
  }

  public void assertUntouched(Program job) {
    assertNotAcknowledged();
    assertThat(job.isRunning()).as("the job runs:\n%s", journal()).isTrue();
    assertThat(box.exists("lustre/job/data")).as("still mounted").isTrue();
  }

  @Override
  public void close() {
    RareDeviceNumbers.giveBack(fillers);
    box.close();
    azure.close();
    witnesses.forEach(Witness::close);
  }
}
