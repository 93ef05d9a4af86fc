package lustreguard.linux;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * What identifies a file on its file system, whatever it is called.
 *
 * @param struct the kernel's {@code struct file_handle}, one byte to a character
 */
public record FileHandle(String struct) {
  private static final int HEADER = 8;
  private static final int MAX_HANDLE_SZ = 128;
  private static final int AT_SYMLINK_FOLLOW = 0x400;
  private static final int FILEID_LUSTRE = 0x97;
  private static final int FID_SIZE = 16;

  /** The size comes first. It is at most 128, and both architectures are little-endian. */
  static FileHandle at(byte[] bytes, int offset) {
    return new FileHandle(new String(bytes, offset, HEADER + (bytes[offset] & 0xFF), ISO_8859_1));
  }

  /** Asks no server. Empty if the file system has no handles, or the link has gone. */
  static Optional<FileHandle> behind(Fd directory, String link) {
    byte[] handle = new byte[HEADER + MAX_HANDLE_SZ];
    Libc.struct(handle).putInt(MAX_HANDLE_SZ);
    int result =
        Libc.name_to_handle_at(
            directory.number, Libc.string(link), handle, new int[1], AT_SYMLINK_FOLLOW);
    return result < 0 ? Optional.empty() : Optional.of(at(handle, 0));
  }

  /** With O_PATH, on the mount that has the thread's working directory. It may ask a server. */
  Fd open() throws Errno {
    int fd =
        Libc.open_by_handle_at(
            Libc.AT_FDCWD, struct.getBytes(ISO_8859_1), Libc.O_PATH | Libc.O_CLOEXEC);
    return new Fd((int) Libc.check(fd, "open_by_handle_at"));
  }

  /** As {@code lfs fid2path} takes it, or "" for a file that is not on Lustre. */
  public String fid() {
    ByteBuffer handle = Libc.struct(struct.getBytes(ISO_8859_1));
    if (struct.length() < HEADER + FID_SIZE || handle.getInt(4) != FILEID_LUSTRE) {
      return "";
    }
    return "[0x"
        + Long.toHexString(handle.getLong(HEADER))
        + ":0x"
        + Integer.toHexString(handle.getInt(HEADER + 8))
        + ":0x"
        + Integer.toHexString(handle.getInt(HEADER + 12))
        + "]";
  }

  // Written out, since a record's own go through method handles and these are called for each
  // event.
  @Override
  public boolean equals(Object other) {
    return other instanceof FileHandle handle && struct.equals(handle.struct);
  }

  @Override
  public int hashCode() {
    return struct.hashCode();
  }
}
