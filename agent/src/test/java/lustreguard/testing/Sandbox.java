package lustreguard.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Private mount and PID namespaces, with a tmpfs of their own. Everything that signals or mounts
 * runs in one, and ends with it. Paths are as the processes inside see them.
 */
public final class Sandbox implements AutoCloseable {
  public static final boolean ROOT = uid() == 0;
  public static final Path LAUNCHER =
      Path.of(System.getProperty("lustreguard.launcher", "target/dist/bin/lustre-guard"))
          .toAbsolutePath();

  private static final String INIT =
      """
      mount --make-rshared / && mount -n -t tmpfs -o mode=755 local "$DIR" && mkdir "$DIR/commands" || exit
      echo ready
      while read -r base; do
          (setsid bash "$base" >"$base.out" 2>"$base.err" </dev/null &
              echo $! >"$base.pid"; wait $!; echo $? >"$base.status") 2>/dev/null &
      done
      """;

  private final Path directory;
  private final Process unshare;
  private final Path root;
  private final AtomicInteger commands = new AtomicInteger();

  /** With any more of unshare's flags, such as --net. */
  public Sandbox(String... flags) {
    Require.command("unshare");
    List<String> command =
        new ArrayList<>(
            List.of("unshare", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"));
    command.addAll(List.of(flags));
    command.addAll(ROOT ? List.of() : List.of("--map-root-user"));
    command.addAll(List.of("bash", "-c", INIT));
    try {
      directory = Files.createTempDirectory("node");
      ProcessBuilder builder =
          new ProcessBuilder(command).directory(new File("/")).redirectErrorStream(true);
      builder.environment().clear();
      builder
          .environment()
          .putAll(
              Map.of(
                  "PATH",
                  "/usr/sbin:/usr/bin:/sbin:/bin",
                  "DIR",
                  directory.toString(),
                  "JAVA_HOME",
                  System.getProperty("java.home")));
      unshare = spawn(builder);
      String greeting = unshare.inputReader(UTF_8).readLine();
      if (!"ready".equals(greeting)) {
        Files.delete(directory);
      }
      Require.that("ready".equals(greeting), "private namespaces (" + greeting + ")");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    root = Path.of("/proc/" + unshare.children().findFirst().orElseThrow().pid() + "/root");
  }

  /** A user namespace has no other users, and no devices. */
  public static void requireRoot() {
    Require.that(ROOT, "root");
  }

  private static int uid() {
    try {
      return (int) Files.getAttribute(Path.of("/proc/self"), "unix:uid");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** One word for the shell, whatever it holds. */
  public static String word(Object text) {
    return "'" + text.toString().replace("'", "'\\''") + "'";
  }

  /** The absolute path of a name under $DIR. */
  public String path(String name) {
    return directory.resolve(name).toString();
  }

  /** The way to a file from outside. */
  public Path reach(String name) {
    return Path.of(root + path(name));
  }

  public boolean exists(String name) {
    return Files.exists(reach(name));
  }

  /** Empty if there is no such file. */
  public String read(String name) {
    try {
      return new String(Files.readAllBytes(reach(name)), UTF_8);
    } catch (IOException e) {
      return "";
    }
  }

  /** The file is executable. */
  public void write(String name, String content) {
    writeProgram(reach(name), content);
  }

  /**
   * Excludes {@link #spawn}: a new process briefly has a copy of every descriptor, and a file that
   * is open for writing cannot be executed.
   */
  static synchronized void writeProgram(Path file, String content) {
    try {
      Files.createDirectories(file.getParent());
      Files.writeString(file, content);
      Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static synchronized Process spawn(ProcessBuilder builder) throws IOException {
    return builder.start();
  }

  /** Starts a bash script in a session of its own. */
  public synchronized Program start(String script) {
    String base = "commands/" + commands.incrementAndGet();
    write(base, "set -e\n" + script + "\n");
    try {
      unshare.getOutputStream().write((path(base) + "\n").getBytes(UTF_8));
      unshare.getOutputStream().flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Await.until(() -> read(base + ".pid").endsWith("\n"));
    return new Program(this, base, Integer.parseInt(read(base + ".pid").strip()));
  }

  /** The output of a script that must succeed. */
  public String sh(String script) {
    return start(script).succeeds().out();
  }

  @Override
  public void close() {
    ProcessHandle init = unshare.children().findFirst().orElse(unshare.toHandle());
    init.destroyForcibly();
    Await.until(() -> !unshare.isAlive());
    directory.toFile().delete();
  }
}
