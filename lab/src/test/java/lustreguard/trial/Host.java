package lustreguard.trial;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** This machine: the checkout, and the programs that run outside the guests. */
final class Host {
  static final Path PROJECT =
      Path.of(System.getProperty("lustreguard.project", "..")).toAbsolutePath().normalize();
  static final Path RESOURCES = PROJECT.resolve("lab/src/test/resources");

  private Host() {}

  static void run(Object... command) throws IOException, InterruptedException {
    List<String> words = Stream.of(command).map(Object::toString).toList();
    Process process = new ProcessBuilder(words).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new Failure(String.join(" ", words) + " failed:\n" + output);
    }
  }

  /** A file or a directory, with its modes and holes. */
  static void copy(Path from, Path to) throws IOException, InterruptedException {
    Files.createDirectories(to.getParent());
    run("cp", "-RT", from, to);
  }

  static void remove(Path tree) throws IOException, InterruptedException {
    run("rm", "-rf", "--one-file-system", tree);
  }

  static void write(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    Files.writeString(file, text);
  }

  /** The names in a directory, in order. None if it is missing. */
  static List<String> names(Path directory) {
    String[] names = directory.toFile().list();
    return names == null ? List.of() : Stream.of(names).sorted().toList();
  }
}
