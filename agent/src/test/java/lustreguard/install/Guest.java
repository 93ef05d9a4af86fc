package lustreguard.install;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import lustreguard.testing.Require;
import lustreguard.testing.Sandbox;

/** Debian with real systemd, under QEMU's software emulation and with no network. */
final class Guest implements AutoCloseable {
  // Only a failing test waits this long; emulation on a busy machine is slow.
  private static final Duration PATIENCE = Duration.ofMinutes(8);
  private static final String KERNEL_FLAGS =
      "root=/dev/nvme0n1 rootwait rw init=/lib/systemd/systemd console=ttyS0 quiet mitigations=off"
          + " no_timer_check systemd.mask=getty.target systemd.mask=timers.target"
          + " systemd.default_timeout_start_sec=300";

  private final Path console;
  private final Process qemu;
  private final BlockingQueue<String> answers = new LinkedBlockingQueue<>();

  static void require() {
    Sandbox.requireRoot();
    for (String command :
        List.of("qemu-system-x86_64", "mmdebstrap", "mke2fs", "depmod", "systemctl")) {
      Require.command(command);
    }
  }

  /** Boots a guest that has the files under the directory's "overlay". */
  Guest(Path directory) throws IOException, InterruptedException {
    Path maker = Checkout.RESOURCES.resolve("guest/make-disk");
    Result.of(
            Duration.ofMinutes(20),
            List.of(
                "unshare", "-mp", "--kill-child", "--mount-proc", maker + "", directory.toString()))
        .succeeded();
    console = directory.resolve("console.log");
    String machine =
        "qemu-system-x86_64 -accel tcg -cpu qemu64 -smp 1 -m 1024 -nodefaults -display none"
            + " -nic none -serial file:console.log -serial stdio -kernel kernel"
            + " -drive file=disk,format=raw,if=none,id=disk,cache=unsafe"
            + " -device nvme,drive=disk,serial=1";
    ProcessBuilder builder = new ProcessBuilder(machine.split(" ", -1));
    builder.command().addAll(List.of("-append", KERNEL_FLAGS));
    qemu = builder.directory(directory.toFile()).redirectErrorStream(true).start();
    Thread reader =
        new Thread(
            () -> {
              qemu.inputReader(UTF_8).lines().forEach(answers::add);
              answers.add("QEMU has ended");
            },
            "guest");
    reader.setDaemon(true);
    reader.start();
  }

  void awaitBoot() throws IOException, InterruptedException {
    String line = answer();
    assertThat(line).as("the guest boots:%n%s", Files.readString(console)).isEqualTo("ready");
  }

  void reboot() throws IOException, InterruptedException {
    // The sleep keeps an answer from racing with the shutdown.
    send("systemctl reboot --no-block; sleep infinity");
    awaitBoot();
  }

  Result run(String commands) throws IOException, InterruptedException {
    send(commands);
    String answer = answer();
    assertThat(answer).matches("\\d+ \\S*");
    String[] parts = answer.split(" ", 2);
    return new Result(
        Integer.parseInt(parts[0]), new String(Base64.getDecoder().decode(parts[1]), UTF_8));
  }

  /** The output of commands that have to succeed. */
  String output(String commands) throws IOException, InterruptedException {
    return run(commands).succeeded().strip();
  }

  /** Waits for a shell condition, and shows the journal if it never holds. */
  void await(String condition) throws IOException, InterruptedException {
    output(
        "until %s; do ((SECONDS < 300)) || { journalctl -b -n 80; exit 1; }; sleep 0.5; done"
            .formatted(condition));
  }

  private void send(String commands) throws IOException {
    qemu.getOutputStream().write(Base64.getEncoder().encode(commands.getBytes(UTF_8)));
    qemu.getOutputStream().write('\n');
    qemu.getOutputStream().flush();
  }

  private String answer() throws IOException, InterruptedException {
    String line = answers.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    assertThat(line).as("the guest answers:%n%s", Files.readString(console)).isNotNull();
    return line;
  }

  @Override
  public void close() {
    qemu.destroyForcibly().onExit().join();
  }
}
