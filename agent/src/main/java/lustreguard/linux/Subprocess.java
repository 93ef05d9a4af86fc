package lustreguard.linux;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import lustreguard.text.Text;
import lustreguard.time.Deadline;
import lustreguard.work.Task;

/**
 * Runs a program without a shell, in /, with no input, and kills it at its deadline. Even starting
 * one blocks when it lives on a dead server, so this belongs on a worker.
 */
public final class Subprocess {
  /**
   * How a hook script passes on the agent's settings. They hold a secret, so no child gets them.
   */
  public static final String SETTINGS_VARIABLE = "LUSTRE_GUARD_SETTINGS";

  /** The file, and so the process, under which other projects' hooks run. */
  public static final String HOOK_RELAY = ".lustre-guard";

  private static final int MOST_OUTPUT = 1024 * 1024;
  private static final int LONGEST_LINE = MOST_OUTPUT;
  private static final long LOOK_FOR_OUTPUT_MILLIS = 5;

  /** A finished program: its exit status, and its output and errors together. */
  public record Result(int status, String output) {
    public boolean succeeded() {
      return status == 0;
    }

    /** The output, or an exception that quotes it if the program failed. */
    public String orThrow(String name) throws IOException {
      if (!succeeded()) {
        throw new IOException(
            name + " exited " + status + ": " + Text.shorten(output.strip(), 300));
      }
      return output;
    }
  }

  private final Consumer<String> lines;
  private final ByteArrayOutputStream line = new ByteArrayOutputStream();

  private Subprocess(Consumer<String> lines) {
    this.lines = lines;
  }

  /** Fails if it prints more than a megabyte, since a list that is cut would pass for whole. */
  public static Result run(List<String> command, Map<String, String> environment, Deadline deadline)
      throws IOException {
    String name = new File(command.get(0)).getName();
    StringJoiner output = new StringJoiner("\n");
    Consumer<String> collect =
        text -> {
          if (output.length() < MOST_OUTPUT) {
            output.add(text);
          }
        };
    int status;
    try {
      status = run(command, environment, deadline::hasPassed, collect);
    } catch (Task.Overdue e) {
      throw new IOException(name + " did not answer in time", e);
    }
    if (output.length() >= MOST_OUTPUT) {
      throw new IOException(name + " printed more than " + Text.bytes(MOST_OUTPUT));
    }
    return new Result(status, output.toString());
  }

  /** Hands over each line, and returns the exit status. Throws {@link Task.Overdue} if too late. */
  public static int run(
      List<String> command,
      Map<String, String> environment,
      BooleanSupplier isTooLate,
      Consumer<String> lines)
      throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(withStrayBytes(command))
            .directory(new File("/"))
            .redirectInput(new File("/dev/null"))
            .redirectErrorStream(true);
    builder
        .environment()
        .keySet()
        .removeAll(List.of("NOTIFY_SOCKET", "JOURNAL_STREAM", SETTINGS_VARIABLE));
    builder.environment().put("PATH", Programs.searchPath());
    builder.environment().putAll(environment);
    Process process;
    try {
      process = builder.start();
    } catch (OutOfMemoryError noThread) {
      throw new IOException("the node has no pid left", noThread);
    }
    try (InputStream output = process.getInputStream()) {
      return new Subprocess(lines).follow(process, output, isTooLate);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Task.Overdue();
    }
  }

  /** Java cannot pass a byte that is not UTF-8, as a mount point may hold; the shell can. */
  private static List<String> withStrayBytes(List<String> command) {
    if (command.stream().allMatch(word -> Text.wellFormed(word).equals(word))) {
      return command;
    }
    StringBuilder script = new StringBuilder("exec");
    for (String word : command) {
      script.append(' ');
      for (int point : Text.shellWord(word).codePoints().toArray()) {
        script.append(
            KernelText.isStrayByte(point)
                ? "'\"$(printf '\\" + Integer.toOctalString(point & 0xFF) + "')\"'"
                : Character.toString(point));
      }
    }
    return List.of("/bin/sh", "-c", script.toString());
  }

  /** Never waits in a read: a child left in the background may keep the pipe open for ever. */
  private int follow(Process process, InputStream output, BooleanSupplier isTooLate)
      throws IOException, InterruptedException {
    while (!process.waitFor(read(output) ? 0 : LOOK_FOR_OUTPUT_MILLIS, TimeUnit.MILLISECONDS)) {
      if (isTooLate.getAsBoolean()) {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.toHandle().destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        throw new Task.Overdue();
      }
    }
    read(output);
    if (line.size() > 0) {
      lines.accept(line.toString(UTF_8));
    }
    return process.exitValue();
  }

  private boolean read(InputStream output) throws IOException {
    byte[] bytes = output.readNBytes(output.available());
    for (byte next : bytes) {
      if (next == '\n') {
        lines.accept(line.toString(UTF_8));
        line.reset();
      } else if (line.size() < LONGEST_LINE) {
        line.write(next);
      }
    }
    return bytes.length > 0;
  }
}
