package lustreguard.trial;

import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** The guest that dies. */
final class Node implements AutoCloseable {
  final Guest guest;

  private final Handler handler;
  private final Map<String, Long> written = new ConcurrentSkipListMap<>();
  private final BlockingQueue<Death> deaths = new LinkedBlockingQueue<>();
  private long unwrittenAtNotice;

  Node(Handler handler, Rig rig) throws IOException, InterruptedException {
    this.handler = handler;
    guest = new Guest(Machine.NODE, rig, this::note);
  }

  private void note(String line) {
    String[] words = line.split(" ", 2);
    if (line.matches("wrote \\S+ \\d+")) {
      String[] file = words[1].split(" ", 2);
      // The kill can cut the last note short.
      written.merge(file[0], Long.parseLong(file[1]), Math::max);
    } else if (line.matches("unwritten \\d+")) {
      unwrittenAtNotice = Long.parseLong(words[1]);
    } else if (line.matches("(acknowledged|deadline|early) [0-9.]+")) {
      Duration lived = Duration.ofMillis(Math.round(1000 * Double.parseDouble(words[1])));
      Death.Cause cause = Death.Cause.valueOf(words[0].toUpperCase(Locale.ROOT));
      deaths.add(new Death(cause, unwrittenAtNotice, lived));
    } else if (line.startsWith("qemu")) {
      System.err.println(line);
    }
  }

  /** Runs Bash, with the jobs' directory on Lustre as $D. */
  String run(String commands) throws IOException, InterruptedException {
    return guest.run("D=" + Server.DIRECTORY + "\n" + commands);
  }

  private void await(String what, String condition) throws IOException, InterruptedException {
    run(
        "until %s; do ((SECONDS < 240)) || { echo '%s'; exit 1; }; sleep 1; done"
            .formatted(condition, "waited in vain for " + what));
  }

  /** Runs the spec's scripts in order, as jetpack does. */
  void converge() throws IOException, InterruptedException {
    guest.run(
        "for script in %s/scripts/*.sh; do bash $script 2>&1 | tee /dev/console; done"
            .formatted(Disks.SPEC),
        Guest.LIMIT.multipliedBy(4));
    awaitCalm();
  }

  /** Gives jetpack these amlfs keys, and runs the spec's mount again. */
  void mountWith(Map<String, String> keys) throws IOException, InterruptedException {
    for (Map.Entry<String, String> key : keys.entrySet()) {
      run("echo '%s' >/fake/config/amlfs.%s".formatted(key.getValue(), key.getKey()));
    }
    run("bash %s/scripts/40-mount.sh 2>&1 | tee /dev/console".formatted(Disks.SPEC));
  }

  /** Puts the parcel's agent, or none, in the place of the one that the converge installed. */
  void replaceAgent() throws IOException, InterruptedException {
    if (handler.checkout().isEmpty()) {
      run("systemctl --quiet disable --now lustre-guard.service lustre-guard-shutdown.service");
    }
    run("restart-agent");
    awaitCalm();
  }

  /** The agent rehearses after its start, and every run would begin in the middle of that. */
  private void awaitCalm() throws IOException, InterruptedException {
    awaitAgent();
    run(
        "ticks() { awk '/^cpu /{ print $2 + $4 }' /proc/stat; }\n"
            + "while before=$(ticks); sleep 1; (($(ticks) > before + 20)); do :; done");
  }

  /** Every run resumes the same node, and a report has to tell them apart. */
  void rename(String name) throws IOException, InterruptedException {
    run("echo %s >/etc/vm-name; restart-agent".formatted(name));
    awaitAgent();
  }

  private void awaitAgent() throws IOException, InterruptedException {
    if (handler.checkout().isPresent()) {
      await("the agent to poll", "[[ -e /run/polled ]] && systemctl -q is-active lustre-guard");
    }
  }

  /** From now on jetpack answers a Preempt with its hook, and the agent knows. */
  void letJetpackMonitor() throws IOException, InterruptedException {
    run(
        "rm %s; systemctl stop lustre-guard; rm /run/polled; systemctl start lustre-guard"
            .formatted(Disks.MONITORING));
    awaitAgent();
    run("systemd-run --quiet jetpack-monitor");
  }

  /** An automount counts, since the first job sets it off. */
  void awaitMount() throws IOException, InterruptedException {
    await("the mount", "grep -Eq '^\\S+ /lustre (lustre|autofs) ' /proc/mounts");
  }

  /** Returns when the agent polls again. */
  void reboot() throws IOException, InterruptedException {
    guest.send("systemctl reboot --no-block; sleep infinity");
    guest.awaitBoot();
    awaitAgent();
  }

  long unwritten() throws IOException, InterruptedException {
    return run("cat /sys/fs/lustre/osc/*/cur_dirty_bytes").lines().mapToLong(Long::parseLong).sum();
  }

  /** This alone is timed by the host's clock. */
  Death powerOff() throws IOException, InterruptedException {
    long unwritten = unwritten();
    long start = System.nanoTime();
    guest.send("systemctl poweroff --no-block; sleep infinity");
    guest.awaitEnd();
    return new Death(Death.Cause.SHUTDOWN, unwritten, Duration.ofNanos(System.nanoTime() - start));
  }

  /** Returns at the acknowledgement, or else when its life is over by the node's clock. */
  Death preempt(int secondsOfNotice, int secondsOfLife) throws IOException, InterruptedException {
    run("echo %d %d >/run/preempt".formatted(secondsOfNotice, secondsOfLife));
    Death death = deaths.poll(secondsOfNotice + Guest.LIMIT.toSeconds(), TimeUnit.SECONDS);
    if (death == null) {
      throw new Failure("the node's clock did not reach the deadline");
    }
    return death;
  }

  /** Returns how many bytes the jobs had written to each file. */
  Map<String, Long> kill() throws InterruptedException {
    guest.kill();
    return written;
  }

  @Override
  public void close() {
    guest.close();
  }
}
