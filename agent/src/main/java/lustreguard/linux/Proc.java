package lustreguard.linux;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** /proc, through a descriptor that keeps working on threads in other mount namespaces. */
final class Proc {
  static final Fd ROOT = openRoot();

  private Proc() {}

  private static Fd openRoot() {
    try {
      return Fd.CWD.open("/proc");
    } catch (Errno e) {
      throw new UncheckedIOException(e);
    }
  }

  static List<String> pids() throws IOException {
    return ROOT.numbers(".");
  }

  static Device namespaceDevice() throws Errno {
    return ROOT.stat("self/ns/mnt").on();
  }

  /** The id of the mount that one of the agent's descriptors is on. */
  static int mountId(Fd fd) throws Errno {
    return mountId(ROOT, "self/fdinfo/" + fd.number);
  }

  static int mountId(Fd directory, String fdinfo) throws Errno {
    return (int) number(directory.head(fdinfo, 128), "mnt_id:\t");
  }

  static Optional<Device> deviceOfMount(Fd directory, String mountinfo, int id) throws IOException {
    return mount(directory, mountinfo, id).map(Mount::device);
  }

  /** The mount with that id, if that mountinfo file lists one. */
  static Optional<Mount> mount(Fd directory, String mountinfo, int id) throws IOException {
    List<Mount> found = new ArrayList<>();
    MountInfo.read(
        directory,
        mountinfo,
        mount -> {
          if (mount.id() == id) {
            found.add(mount);
          }
        });
    return found.stream().findFirst();
  }

  /** The first number after a label, or -1. */
  static long number(String text, String label) {
    int found = text.indexOf(label);
    int start = found + label.length();
    int end = start;
    while (found >= 0 && end < text.length() && Character.isDigit(text.charAt(end))) {
      end++;
    }
    return end > start ? Long.parseLong(text, start, end, 10) : -1;
  }
}
