package lustreguard.trial;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** The guest that dies. */
final class Node implements AutoCloseable {
  final Guest guest;

  private final Handler handler;
  private final Map<String, Long> written = new ConcurrentSkipListMap<>();
  private final BlockingQueue<String> acknowledgements = new LinkedBlockingQueue<>();

  Node(Handler handler, Path kernel, Path home, Path logs)
      throws IOException, InterruptedException {
    this.handler = handler;
    guest = new Guest(Machine.NODE, kernel, home, logs, this::note);
  }

  private void note(String line) {
    String[] words = line.split(" ", 2);
    if (line.matches("wrote \\S+ \\d+")) {
      String[] file = words[1].split(" ", 2);
      // The kill can cut the last note short.
      written.merge(file[0], Long.parseLong(file[1]), Math::max);
    } else if (words[0].equals("acknowledged")) {
      acknowledgements.add(words[1]);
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
    if (handler.checkout().isPresent()) {
      guest.run(
          "for script in %s/scripts/*.sh; do bash $script 2>&1 | tee /dev/console; done"
              .formatted(Disks.SPEC),
          Guest.LIMIT.multipliedBy(4));
    }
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

  void powerOff() throws IOException, InterruptedException {
    guest.send("systemctl poweroff --no-block; sleep infinity");
    guest.awaitEnd();
  }

  /** Returns at the acknowledgement, with the record's outcome, or else at the deadline. */
  Optional<String> preempt(Duration notice) throws IOException, InterruptedException {
    run(
        "date -u -d '+%d seconds' '+%%a, %%d %%b %%Y %%T GMT' >/run/notice; mv /run/notice /run/not-before"
            .formatted(notice.toSeconds()));
    return Optional.ofNullable(acknowledgements.poll(notice.toMillis(), TimeUnit.MILLISECONDS));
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
