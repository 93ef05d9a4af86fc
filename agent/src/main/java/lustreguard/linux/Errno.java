package lustreguard.linux;

import java.io.IOException;

/** A failed system call. It has no stack trace: a scan meets thousands, from processes that end. */
public final class Errno extends IOException {
  static final int EPERM = 1;
  static final int ENOENT = 2;
  static final int ESRCH = 3;
  static final int EINTR = 4;
  static final int ENXIO = 6;
  static final int EAGAIN = 11;
  static final int ENOMEM = 12;
  static final int ENOTDIR = 20;
  static final int EINVAL = 22;
  static final int ENFILE = 23;
  static final int EMFILE = 24;

  private final String call;
  private final int number;

  Errno(String call, int number) {
    this.call = call;
    this.number = number;
  }

  boolean is(int errno) {
    return number == errno;
  }

  boolean meansGone() {
    return number == ENOENT || number == ESRCH;
  }

  /** The call says nothing about what it was made on. */
  boolean meansShortage() {
    return number == ENOMEM || number == ENFILE || number == EMFILE;
  }

  @Override
  public String getMessage() {
    return call + ": " + Libc.strerror(number) + " (errno " + number + ")";
  }

  @Override
  public synchronized Throwable fillInStackTrace() {
    return this;
  }
}
