package lustreguard.install;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import lustreguard.testing.Build;
import lustreguard.testing.Require;
import lustreguard.testing.Sandbox;

/** The project's own files, and a way to run them that cannot touch this machine. */
final class Checkout {
  static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
  static final Path SPEC = ROOT.resolve("specs/default/cluster-init");
  static final Path RESOURCES = ROOT.resolve("agent/src/test/resources/lustreguard/install");
  static final String VERSION = version();

  private Checkout() {}

  private static String version() {
    try {
      return Files.readString(SPEC.resolve("files/version")).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void requireNamespaces() throws IOException, InterruptedException {
    Require.command("unshare");
    Require.that(isolated("true").status() == 0, "root, or user namespaces");
  }

  /** Runs as root in private mount, PID and network namespaces, which end with the command. */
  static Result isolated(String... command) throws IOException, InterruptedException {
    List<String> line =
        new ArrayList<>(
            List.of("unshare", "--mount", "--pid", "--net", "--kill-child", "--mount-proc"));
    if (!Sandbox.ROOT) {
      line.add("--map-root-user");
    }
    line.addAll(List.of(command));
    return Result.of(Duration.ofMinutes(5), line);
  }

  /** Copies a file or a tree, with its permissions. */
  static void copy(Path from, Path to) throws IOException {
    Files.createDirectories(to.getParent());
    try (Stream<Path> tree = Files.walk(from)) {
      for (Path path : tree.toList()) {
        Files.copy(path, to.resolve(from.relativize(path)));
      }
    }
  }

  /**
   * Copies what scripts/package reads and writes, so that a test changes nothing in the checkout.
   */
  static void copyProject(Path to) throws IOException {
    for (String part :
        List.of(
            "project.ini",
            "LICENSE",
            "README.md",
            "CHANGELOG.md",
            "SECURITY.md",
            "docs",
            "examples",
            "installer",
            "licenses",
            "scripts/package",
            "specs",
            "templates")) {
      copy(ROOT.resolve(part), to.resolve(part));
    }
  }

  /** Checks out the commit that was released as 1.0.0, and has its own script package it. */
  static void packFirstRelease(Path to) {
    Require.that(Files.exists(ROOT.resolve(".git")), "the project's history");
    Build.run(
        """
        mkdir -p "$2/built"; git -C "$1" archive 36daf14 | tar -xC "$2"
        cp -R "$3/bin" "$3/lib" "$2/built"; "$2"/scripts/package --dist "$2/built"
        """,
        ROOT.toString(),
        to.toString(),
        Build.released("1.0.0").getParent().getParent().toString());
  }

  /** Runs a copy's scripts/package on the agent that Maven has built. */
  static Result pack(Path project, String... flags) throws IOException, InterruptedException {
    Stream<String> command =
        Stream.of(project + "/scripts/package", "--dist", ROOT + "/agent/target/dist");
    return isolated(Stream.concat(command, Stream.of(flags)).toArray(String[]::new));
  }
}
