package lustreguard.install;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import lustreguard.amlfs.SpecInput;
import lustreguard.testing.Require;
import lustreguard.text.Failure;

/**
 * A directory that the real cluster-init scripts take for a node's root. It has this machine's
 * libraries, read-only, the few real commands listed here, and fakes that are steered from /fake.
 */
final class FakeNode {
  static final String SCRIPTS = "/mnt/cluster-init/lustre-guard/default/scripts/";

  private static final String REAL_COMMANDS =
      """
      awk bash cat chmod chown cp cut df dirname find findmnt flock grep gzip ln mkdir mktemp mount mv
      readlink realpath rm rmdir sed sh sha256sum sort stat sync systemd-escape tail tar timeout touch tr umount unshare
      xargs""";
  private static final String FAKE_COMMANDS =
      "chattr curl dpkg journalctl modprobe rpm sleep uname";
  private static final String ENTER =
      """
      set -e
      PATH=$PATH:/usr/sbin:/sbin
      mount --bind "$1" "$1"
      mount --rbind /usr "$1/host"
      mount -o remount,bind,ro "$1/host"
      mount -t proc proc "$1/proc"
      mount -t tmpfs -o mode=755 dev "$1/dev"
      ln -s /proc/self/fd "$1/dev/fd"
      touch "$1/dev/null"
      mount --bind /dev/null "$1/dev/null"
      exec env -i "$(command -v chroot)" "$1" /bin/bash -c "$2"
      """;

  private final Path root;

  FakeNode(Path root) throws IOException, InterruptedException {
    Checkout.requireNamespaces();
    Require.command("systemd-escape");
    this.root = root;
    for (String directory :
        List.of("dev", "etc", "host", "proc", "tmp", "usr/bin", "run/systemd/system")) {
      Files.createDirectories(root.resolve(directory));
    }
    for (String file : List.of("offers", "broken", "faults", "calls", "installed")) {
      write("/fake/" + file, "");
    }
    link("/bin", "usr/bin");
    link("/sbin", "usr/bin");
    link("/lib", "usr/lib");
    link("/lib64", "host/lib64");
    try (Stream<Path> entries = Files.list(Path.of("/usr/lib"))) {
      for (Path entry : entries.map(Path::getFileName).toList()) {
        if (entry.toString().matches(".*-linux-.*")) {
          link("/usr/lib/" + entry, "/host/lib/" + entry);
        }
      }
    }
    for (String command : REAL_COMMANDS.split("\\s", -1)) {
      addRealCommand(command);
    }
    Checkout.copy(Checkout.RESOURCES.resolve("fakes"), path("/fake/bin"));
    for (String command : FAKE_COMMANDS.split(" ", -1)) {
      link("/usr/bin/" + command, "/fake/bin/system");
    }
    link("/usr/bin/systemctl", "/fake/bin/systemctl");
    link("/opt/cycle/jetpack/bin/jetpack", "/fake/bin/jetpack");
    Checkout.copy(Checkout.SPEC, path(SCRIPTS).getParent());
    write("/fake/machine", "x86_64\n");
  }

  private void addRealCommand(String command) throws IOException {
    Path program = Path.of("/usr/bin", command).toRealPath();
    link("/usr/bin/" + command, "/host/" + Path.of("/usr").relativize(program));
  }

  void become(Distribution distribution) throws IOException {
    write("/etc/os-release", distribution.osRelease());
    write("/fake/kernel", distribution.kernel + "\n");
    link("/usr/bin/" + distribution.manager, "/fake/bin/package-manager");
    if (distribution.usesApt()) {
      link("/usr/bin/apt-cache", "/fake/bin/package-manager");
    }
  }

  /** Sets a key of jetpack's configuration. */
  void set(String key, String value) throws IOException {
    write("/fake/config/" + key, value + "\n");
  }

  /** Runs a cluster-init script, whose execute bit the locker may have lost. */
  Result run(String script) throws IOException, InterruptedException {
    return shell("bash " + SCRIPTS + script);
  }

  /** Mounts last only until the commands end; files last. */
  Result shell(String commands) throws IOException, InterruptedException {
    readMountKeys();
    return Checkout.isolated("sh", "-c", ENTER, "sh", root.toString(), commands);
  }

  /** For the scripts that follow the agent's installation, and need only that command of it. */
  void installMountKeysCommand() throws IOException {
    link("/opt/lustre-guard/current/bin/lustre-guard", "/fake/bin/mount-keys");
  }

  private void readMountKeys() throws IOException {
    Map<String, String> keys = new TreeMap<>();
    for (String name : requireNonNullElse(path("/fake/config").toFile().list(), new String[0])) {
      if (name.startsWith("amlfs.")) {
        keys.put(name.substring("amlfs.".length()), read("/fake/config/" + name));
      }
    }
    try {
      write("/fake/mount-keys.out", String.join("\n", SpecInput.of(keys, path -> path)) + "\n");
      write("/fake/mount-keys.err", "");
    } catch (Failure refusal) {
      write("/fake/mount-keys.err", String.join("\n", refusal.lines()) + "\n");
    }
  }

  /** The calls of the fakes that begin with this text. */
  List<String> calls(String start) throws IOException {
    return read("/fake/calls").lines().filter(call -> call.startsWith(start)).toList();
  }

  List<String> installed() throws IOException {
    return read("/fake/installed").lines().toList();
  }

  Path path(String file) {
    return root.resolve(file.substring(1));
  }

  boolean has(String file) {
    return Files.exists(path(file), LinkOption.NOFOLLOW_LINKS);
  }

  String read(String file) throws IOException {
    return Files.readString(path(file));
  }

  String mode(String file) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(path(file)));
  }

  void write(String file, String content) throws IOException {
    Files.createDirectories(path(file).getParent());
    Files.writeString(path(file), content);
  }

  void writeProgram(String file, String content) throws IOException {
    write(file, content);
    Files.setPosixFilePermissions(path(file), PosixFilePermissions.fromString("rwxr-xr-x"));
  }

  void link(String name, String target) throws IOException {
    Files.createDirectories(path(name).getParent());
    Files.createSymbolicLink(path(name), Path.of(target));
  }
}
