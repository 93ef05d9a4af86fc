package lustreguard.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import lustreguard.text.JsonCodec;
import lustreguard.text.Text;

/**
 * The subdirectory of {@code report-dir}, held open for one write. A share that squashes root is
 * often writable by all, so a link in its place is not followed.
 */
final class NoteFolder implements AutoCloseable {
  private static final Set<PosixFilePermission> PUBLIC =
      PosixFilePermissions.fromString("rw-r--r--");
  private static final Set<PosixFilePermission> PRIVATE =
      PosixFilePermissions.fromString("rw-------");

  private static final int LARGEST_NOTE = 16 << 20;

  private final Path path;
  private final SecureDirectoryStream<Path> folder;

  NoteFolder(Path reportDirectory) throws IOException {
    path = reportDirectory.resolve(NoteKind.DIRECTORY);
    if (!Files.exists(path, NOFOLLOW_LINKS)) {
      Files.createDirectories(path);
    }
    try (DirectoryStream<Path> parent = Files.newDirectoryStream(reportDirectory)) {
      folder =
          ((SecureDirectoryStream<Path>) parent)
              .newDirectoryStream(Path.of(NoteKind.DIRECTORY), NOFOLLOW_LINKS);
    } catch (IOException e) {
      throw new IOException(
          path
              + (Files.isDirectory(path, NOFOLLOW_LINKS)
                  ? " cannot be opened"
                  : " is a link or a file, and must be a directory"),
          e);
    }
  }

  /** A reader finds the old note or the new one. */
  void write(NoteKind kind, String key, Object note) throws IOException {
    Path name = Path.of(kind.fileName(key));
    Path draft =
        Path.of("." + name + "." + Long.toHexString(ThreadLocalRandom.current().nextLong()));
    try {
      fill(draft, kind, JsonCodec.COMPACT.asString(note) + "\n");
      folder.move(draft, folder, name);
    } catch (IOException e) {
      discard(draft);
      throw new IOException(
          path.resolve(name) + ": " + Text.reason(e).replace(draft + ": ", ""), e);
    }
  }

  private void fill(Path draft, NoteKind kind, String text) throws IOException {
    boolean isPrivate = kind == NoteKind.FILES;
    try (SeekableByteChannel out =
        folder.newByteChannel(
            draft,
            Set.of(CREATE_NEW, WRITE),
            PosixFilePermissions.asFileAttribute(isPrivate ? PRIVATE : PUBLIC))) {
      // An SMB share gives every file the mode that it was mounted with.
      if (isPrivate
          && attributesOf(draft).permissions().contains(PosixFilePermission.OTHERS_READ)) {
        throw new IOException("this share would let everybody read it");
      }
      for (ByteBuffer rest = UTF_8.encode(text); rest.hasRemaining(); ) {
        out.write(rest);
      }
      // The VM may be gone in a moment, and its cache with it.
      ((FileChannel) out).force(false);
    }
  }

  private PosixFileAttributes attributesOf(Path name) throws IOException {
    return folder
        .getFileAttributeView(name, PosixFileAttributeView.class, NOFOLLOW_LINKS)
        .readAttributes();
  }

  /** The note that an earlier agent left, unless it is absent or is not one. */
  Optional<FilesNote> readFiles(String key) {
    Path name = Path.of(NoteKind.FILES.fileName(key));
    try {
      PosixFileAttributes found = attributesOf(name);
      // To open a pipe would block.
      if (!found.isRegularFile() || found.size() > LARGEST_NOTE) {
        return Optional.empty();
      }
      try (InputStream in =
          Channels.newInputStream(folder.newByteChannel(name, Set.of(READ, NOFOLLOW_LINKS)))) {
        return Optional.ofNullable(JsonCodec.EXACT.beanFrom(FilesNote.class, in));
      }
    } catch (IOException | RuntimeException absentOrDamaged) {
      return Optional.empty();
    }
  }

  void remove(NoteKind kind, String key) {
    discard(Path.of(kind.fileName(key)));
  }

  private void discard(Path name) {
    try {
      folder.deleteFile(name);
    } catch (IOException absentOrStuck) {
      // Readers pass over drafts, and over a note whose record is there.
    }
  }

  @Override
  public void close() throws IOException {
    folder.close();
  }
}
