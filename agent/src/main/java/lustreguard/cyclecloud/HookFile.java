package lustreguard.cyclecloud;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import lustreguard.linux.AtomicFile;

/** Reads and writes other projects' files byte for byte, and never through a link. */
final class HookFile {
  private static final int LONGEST_SCRIPT = 1024 * 1024;
  private static final String NOT_TEXT = "\0";

  private HookFile() {}

  /** One character for each byte. Empty if there is no file; a NUL if it cannot be a script. */
  static String read(Path file) throws IOException {
    if (!Files.isRegularFile(file, NOFOLLOW_LINKS)) {
      return Files.exists(file, NOFOLLOW_LINKS) ? NOT_TEXT : "";
    }
    try (InputStream in = Files.newInputStream(file)) {
      byte[] content = in.readNBytes(LONGEST_SCRIPT + 1);
      return content.length > LONGEST_SCRIPT ? NOT_TEXT : new String(content, ISO_8859_1);
    }
  }

  /** Keeps the mode, so that a script with a password in it stays private. */
  static void write(Path file, String text) throws IOException {
    Set<PosixFilePermission> mode =
        Files.isRegularFile(file, NOFOLLOW_LINKS)
            ? Files.getPosixFilePermissions(file)
            : PosixFilePermissions.fromString("rwx------");
    mode.add(PosixFilePermission.OWNER_EXECUTE);
    AtomicFile.write(file, text.getBytes(ISO_8859_1), mode);
  }

  /** Nothing, if there is no such directory. */
  static List<Path> list(Path directory) {
    return Arrays.stream(requireNonNullElse(directory.toFile().listFiles(), new File[0]))
        .sorted()
        .map(File::toPath)
        .toList();
  }
}
