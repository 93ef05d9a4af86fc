package lustreguard.linux;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** Replaces a file so that a reader, or a full disk, leaves the old content or the new. */
public final class AtomicFile {
  private AtomicFile() {}

  /** Writes text with a mode such as {@code "rw-r--r--"}. */
  public static void write(Path file, String text, String mode) throws IOException {
    write(file, text.getBytes(UTF_8), PosixFilePermissions.fromString(mode));
  }

  public static void write(Path file, byte[] content, Set<PosixFilePermission> mode)
      throws IOException {
    write(file, content, mode, true);
  }

  /** Does not wait for the disk, for a file that means nothing after a reboot. */
  public static void writeForThisBoot(Path file, byte[] content) throws IOException {
    write(file, content, PosixFilePermissions.fromString("rw-r--r--"), false);
  }

  private static void write(
      Path file, byte[] content, Set<PosixFilePermission> mode, boolean lasting)
      throws IOException {
    String unique = Long.toHexString(ThreadLocalRandom.current().nextLong());
    Path draft = file.resolveSibling("." + file.getFileName() + "." + unique + ".tmp");
    try {
      try (FileChannel out =
          FileChannel.open(
              draft, Set.of(CREATE_NEW, WRITE), PosixFilePermissions.asFileAttribute(mode))) {
        for (ByteBuffer rest = ByteBuffer.wrap(content); rest.hasRemaining(); ) {
          out.write(rest);
        }
        if (lasting) {
          out.force(false);
        }
      }
      // The umask may have taken bits away. Shares that have no modes refuse a change, so ask
      // first.
      if (!Files.getPosixFilePermissions(draft).containsAll(mode)) {
        Files.setPosixFilePermissions(draft, mode);
      }
      Files.move(draft, file, ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
  }
}
