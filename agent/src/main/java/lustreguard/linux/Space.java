package lustreguard.linux;

import java.io.IOException;
import java.nio.ByteBuffer;

/** A file system's size and what is left of it, in bytes and in inodes. */
public record Space(long bytes, long freeBytes, long files, long freeFiles) {
  private static final int STATVFS_SIZE = 112;

  private static final long AMPLE_BYTES = 1L << 30;
  private static final long AMPLE_FILES = 10_000;

  /**
   * Under a twentieth is left, and that is little. Some file systems, such as ramfs, have no size.
   */
  public boolean isShortOfBytes() {
    return freeBytes < Math.min(AMPLE_BYTES, bytes / 20);
  }

  public boolean isShortOfFiles() {
    return freeFiles < Math.min(AMPLE_FILES, files / 20);
  }

  /** This asks the file system's server, so it can block. */
  public static Space of(String path) throws IOException {
    byte[] answer = new byte[STATVFS_SIZE];
    Libc.check(Libc.statvfs(Libc.string(path), answer), "statvfs");
    ByteBuffer fields = Libc.struct(answer);
    long block = fields.getLong(8);
    return new Space(
        fields.getLong(16) * block,
        fields.getLong(32) * block,
        fields.getLong(40),
        fields.getLong(56));
  }
}
