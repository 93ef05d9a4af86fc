package lustreguard.linux;

import java.io.IOException;
import java.util.Arrays;

/** Reads a file that a user owns, and so may have put a link, a FIFO or a lease in the way of. */
public final class UserFiles {
  private UserFiles() {}

  public static String head(String path, int size) throws IOException {
    try (Fd file = Fd.CWD.open(path, Libc.O_RDONLY | Libc.O_NOFOLLOW | Libc.O_NONBLOCK)) {
      byte[] bytes = new byte[size];
      int length = (int) Libc.check(Libc.read(file.number, bytes, size), path);
      return KernelText.decode(Arrays.copyOf(bytes, length));
    }
  }
}
