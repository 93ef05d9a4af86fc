package lustreguard.testing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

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

  private static final String PRELUDE =
      """
      M=$DIR/%s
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
  private Path launcher = Sandbox.LAUNCHER;
  private Program agent;

  public Node(String... unshareFlags) {
    box = new Sandbox(unshareFlags);
    azure = new FakeAzure(this::isReleased);
    set("endpoint", azure.endpoint())
        .set("state-dir", box.path("state"))
        .set("hooks-dir", box.path("hooks"))
        .set("poll-interval", "50ms")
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
    return box.start(PRELUDE.formatted(mount) + script).says("ready");
  }

  /** A job that must outlive the release. */
  public Program bystander(String script) {
    bystanders.add(job(script));
    return bystanders.get(bystanders.size() - 1);
  }

  /** The shell's words for lustre-guard with this node's settings. */
  public String commandLine(String arguments) {
    box.write(
        "agent.conf",
        settings.entrySet().stream()
                .map(setting -> setting.getKey() + " = " + setting.getValue() + "\n")
                .collect(joining())
            + guarded.keySet().stream()
                .map(name -> "mount = " + box.path(name) + "\n")
                .collect(joining()));
    return Sandbox.word(launcher) + " " + arguments + " --config $DIR/agent.conf";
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
    return event;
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
    azure.awaitPolls(20);
    assertThat(azure.approvals).as(journal()).isEmpty();
  }

  public void assertUntouched(Program job) {
    assertNotAcknowledged();
    assertThat(job.isRunning()).as("the job runs:\n%s", journal()).isTrue();
    assertThat(box.exists("lustre/job/data")).as("still mounted").isTrue();
  }

  @Override
  public void close() {
    box.close();
    azure.close();
    witnesses.forEach(Witness::close);
  }
}
