package lustreguard.linux;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** An open file descriptor. Paths given to it are relative to it, unless they are absolute. */
final class Fd implements AutoCloseable {
  static final Fd CWD = new Fd(Libc.AT_FDCWD);

  private static final int AT_STATX_DONT_SYNC = 0x4000;
  private static final int AT_NO_AUTOMOUNT = 0x800;

  private static final ThreadLocal<byte[]> PAGE = ThreadLocal.withInitial(() -> new byte[4096]);

  /** Receives a directory's entries, and returns true to stop. */
  @FunctionalInterface
  interface NameVisitor {
    boolean visit(String name) throws IOException;
  }

  /** Receives a file's chunks, and returns true to stop. */
  @FunctionalInterface
  interface ChunkVisitor {
    boolean visit(byte[] chunk, int size) throws IOException;
  }

  /** The device that a file is on, and the one that it stands for if it is a block device. */
  record Stat(Device on, long inode, Optional<Device> block, boolean isPipe) {}

  final int number;

  Fd(int number) {
    this.number = number;
  }

  Fd open(String path, int flags) throws Errno {
    return new Fd(
        (int) Libc.check(Libc.openat(number, Libc.string(path), flags | Libc.O_CLOEXEC), path));
  }

  Fd open(String path) throws Errno {
    return open(path, Libc.O_RDONLY);
  }

  /** Fails if anything has that name, even a link. */
  Fd create(String name, int mode) throws Errno {
    int flags = Libc.O_WRONLY | Libc.O_CREATE_NEW | Libc.O_CLOEXEC;
    return new Fd((int) Libc.check(Libc.openat(number, Libc.string(name), flags, mode), "open"));
  }

  void writeAll(byte[] bytes) throws Errno {
    for (byte[] rest = bytes; rest.length > 0; ) {
      long written = Libc.check(Libc.write(number, rest, rest.length), "write");
      rest = Arrays.copyOfRange(rest, (int) written, rest.length);
    }
  }

  byte[] read(String path) throws IOException {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    anyChunk(
        path,
        (chunk, size) -> {
          all.write(chunk, 0, size);
          return false;
        });
    return all.toByteArray();
  }

  String text(String path) throws IOException {
    return KernelText.decode(read(path));
  }

  /** The start of a file, in one read. */
  String head(String path, int size) throws Errno {
    try (Fd file = open(path)) {
      byte[] bytes = new byte[size];
      int length = (int) Libc.check(Libc.read(file.number, bytes, size), path);
      return KernelText.decode(Arrays.copyOf(bytes, length));
    }
  }

  boolean anyChunk(String path, ChunkVisitor visitor) throws IOException {
    try (Fd file = open(path)) {
      byte[] page = PAGE.get();
      for (long size; (size = Libc.check(Libc.read(file.number, page, page.length), path)) > 0; ) {
        if (visitor.visit(page, (int) size)) {
          return true;
        }
      }
      return false;
    }
  }

  /**
   * Visits the start of each entry in a file of any size, such as its lines.
   *
   * @param longest the bytes that are kept of an entry
   */
  void anyEntry(String path, int end, int longest, ChunkVisitor visitor) throws IOException {
    byte[] entry = new byte[longest];
    int[] length = {0};
    anyChunk(
        path,
        (chunk, size) -> {
          for (int i = 0; i < size; i++) {
            if (chunk[i] == end) {
              if (visitor.visit(entry, length[0])) {
                return true;
              }
              length[0] = 0;
            } else if (length[0] < longest) {
              entry[length[0]++] = chunk[i];
            }
          }
          return false;
        });
  }

  void write(String path, String text) throws Errno {
    try (Fd file = open(path, Libc.O_WRONLY)) {
      byte[] bytes = KernelText.encode(text);
      Libc.check(Libc.write(file.number, bytes, bytes.length), path);
    }
  }

  boolean isEmptyDirectory() throws Errno {
    // "." and ".." take 24 bytes each.
    return Libc.check(Libc.syscall(Libc.SYS_GETDENTS64, number, new byte[512], 512), "getdents")
        <= 48;
  }

  String readlink(String path) throws Errno {
    byte[] page = PAGE.get();
    long size = Libc.check(Libc.readlinkat(number, Libc.string(path), page, page.length), path);
    return KernelText.decode(Arrays.copyOf(page, (int) size));
  }

  /** Visits this directory's entries that are numbers: pids, threads or descriptors. */
  boolean anyNumber(NameVisitor visitor) throws IOException {
    // Small at first: the kernel works for each entry, and a search often ends at the fourth.
    for (int capacity = 256; ; capacity = 4096) {
      byte[] entries = new byte[capacity];
      long size =
          Libc.check(Libc.syscall(Libc.SYS_GETDENTS64, number, entries, capacity), "getdents");
      if (size == 0) {
        return false;
      }
      for (int at = 0;
          at < size;
          at += (entries[at + 16] & 0xFF) | (entries[at + 17] & 0xFF) << 8) {
        int name = at + 19;
        int end = name;
        while (entries[end] >= '0' && entries[end] <= '9') {
          end++;
        }
        if (entries[end] == 0 && visitor.visit(new String(entries, name, end - name, ISO_8859_1))) {
          return true;
        }
      }
    }
  }

  List<String> numbers(String path) throws IOException {
    List<String> names = new ArrayList<>();
    try (Fd directory = open(path)) {
      directory.anyNumber(name -> !names.add(name));
    }
    return names;
  }

  /** Asks for no attribute and forbids a round trip, so a dead server cannot delay the answer. */
  Stat stat(String path) throws Errno {
    byte[] bytes = new byte[256];
    int flags = AT_STATX_DONT_SYNC | AT_NO_AUTOMOUNT | Libc.AT_EMPTY_PATH;
    Libc.check(Libc.syscall(Libc.SYS_STATX, number, Libc.string(path), flags, 0, bytes), path);
    ByteBuffer statx = Libc.struct(bytes);
    boolean isBlock = (statx.getShort(28) & 0xF000) == 0x6000;
    return new Stat(
        new Device(statx.getInt(136), statx.getInt(140)),
        statx.getLong(32),
        isBlock ? Optional.of(new Device(statx.getInt(128), statx.getInt(132))) : Optional.empty(),
        (statx.getShort(28) & 0xF000) == 0x1000);
  }

  boolean isNamespace() throws Errno {
    return stat("").on().equals(Proc.namespaceDevice());
  }

  @Override
  public void close() {
    Libc.close(number);
  }
}
