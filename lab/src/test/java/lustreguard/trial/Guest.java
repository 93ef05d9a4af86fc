package lustreguard.trial;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;

/** A running VM. Its three serial ports carry the log, a shell, and notes from its programs. */
final class Guest implements AutoCloseable {
  // Only a failing run waits this long; emulation on a busy machine is slow.
  static final Duration LIMIT = Duration.ofMinutes(8);

  private static final String ENDED = "QEMU has ended";

  private final Process qemu;
  private final Path monitor;
  private final Path monitorReplies;
  private final BlockingQueue<String> answers = new LinkedBlockingQueue<>();
  private final Thread noteReader;

  Guest(Machine machine, Rig rig, Consumer<String> notes) throws IOException, InterruptedException {
    Path directory = rig.logs();
    monitor = directory.resolve(machine.label + ".monitor.in");
    Host.run("mkfifo", monitor);
    monitorReplies = Files.createFile(directory.resolve(machine.label + ".monitor.out"));
    ProcessBuilder builder = new ProcessBuilder(machine.command(rig));
    builder.environment().put("STATE", machine.state(rig.home()).toString());
    qemu = builder.directory(directory.toFile()).start();
    follow(qemu.inputReader(UTF_8), answers::add, () -> answers.add(ENDED));
    noteReader = follow(qemu.errorReader(UTF_8), notes, () -> {});
  }

  private static Thread follow(BufferedReader port, Consumer<String> lines, Runnable atEnd) {
    Thread reader =
        new Thread(
            () -> {
              port.lines().forEach(lines);
              atEnd.run();
            },
            "serial-port");
    reader.setDaemon(true);
    reader.start();
    return reader;
  }

  /** Returns when systemd has reached multi-user.target. */
  void awaitBoot() throws InterruptedException {
    String line;
    do {
      line = answer("boot", LIMIT);
    } while (!line.equals("ready"));
  }

  /** The output of Bash commands that have to succeed. */
  String run(String commands) throws IOException, InterruptedException {
    return run(commands, LIMIT);
  }

  String run(String commands, Duration limit) throws IOException, InterruptedException {
    send(commands);
    String[] answer = answer("finish '" + commands + "'", limit).split(" ", 2);
    String output = new String(Base64.getDecoder().decode(answer[1]), UTF_8).strip();
    if (!answer[0].equals("0")) {
      throw new Failure("'%s' exited %s%n%s".formatted(commands.strip(), answer[0], output));
    }
    return output;
  }

  /** For commands that the guest does not live to answer. */
  void send(String commands) throws IOException {
    qemu.getOutputStream().write(Base64.getEncoder().encode(commands.getBytes(UTF_8)));
    qemu.getOutputStream().write('\n');
    qemu.getOutputStream().flush();
  }

  /** Saves the guest's state and ends it. It sends nothing after the instant that is saved. */
  void save() throws IOException, InterruptedException {
    // Stopped first: saved while it ran, a guest's kernel at times came back with corrupt memory.
    tellMonitor(
        "stop\nmigrate_set_parameter max-bandwidth 10G\nmigrate \"exec:cat >\\\"$STATE\\\"\"\ninfo migrate\nquit\n");
    awaitEnd();
    if (!Files.readString(monitorReplies).contains("Migration status: completed")) {
      throw new Failure("QEMU could not save the guest: see " + monitorReplies);
    }
  }

  /** Waits until a guest that was resumed is running, and unpacks the rig's parcel in it. */
  void awaitResume() throws IOException, InterruptedException {
    long deadline = System.nanoTime() + LIMIT.toNanos();
    while (!Files.readString(monitorReplies).contains("VM status: running")) {
      if (!qemu.isAlive() || System.nanoTime() > deadline) {
        throw new Failure("the guest did not resume");
      }
      tellMonitor("cont\ninfo status\n");
      Thread.sleep(200);
    }
    run("tar -xmf /dev/vdb -C / --no-same-owner");
  }

  private void tellMonitor(String commands) throws IOException {
    // Opened for reading too, or else it would wait for ever on a QEMU that has ended.
    try (RandomAccessFile pipe = new RandomAccessFile(monitor.toFile(), "rw")) {
      pipe.writeBytes(commands);
    }
  }

  void awaitEnd() throws InterruptedException {
    if (!qemu.waitFor(LIMIT.toSeconds(), SECONDS)) {
      throw new Failure("the guest did not end");
    }
  }

  private String answer(String task, Duration limit) throws InterruptedException {
    String line = answers.poll(limit.toSeconds(), SECONDS);
    if (line == null || line.equals(ENDED)) {
      throw new Failure("the guest did not " + task + (line == null ? " in time" : ": " + ENDED));
    }
    return line;
  }

  /** Sends SIGKILL, and returns when the last note has been read. */
  void kill() throws InterruptedException {
    close();
    noteReader.join();
  }

  @Override
  public void close() {
    // Through the handle, because Process would close the ports with notes still in them.
    qemu.toHandle().destroyForcibly();
    qemu.onExit().join();
  }
}
