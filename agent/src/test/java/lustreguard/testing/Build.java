package lustreguard.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Runs a script that downloads or builds what tests need. It is not in a sandbox. */
public final class Build {
  private Build() {}

  /** The bin/lustre-guard of a release, which is packaged from the history at the first call. */
  public static Path released(String version) {
    List<String> lines = run("../scripts/build-released $1", version).lines().toList();
    return Path.of(lines.get(lines.size() - 1));
  }

  /** The output and errors of a script that must succeed within ten minutes. */
  public static String run(String script, String... arguments) {
    Stream<String> shell = Stream.of("timeout", "10m", "sh", "-ec", script, "sh");
    try {
      Process process =
          Sandbox.spawn(
              new ProcessBuilder(Stream.concat(shell, Stream.of(arguments)).toList())
                  .redirectErrorStream(true));
      process.getOutputStream().close();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      assertThat(process.onExit().join().exitValue()).as("%s%n%s", script, output).isZero();
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
