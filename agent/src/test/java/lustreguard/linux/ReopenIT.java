package lustreguard.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import lustreguard.testing.Node;
import lustreguard.testing.Sandbox;
import lustreguard.time.Clock;
import lustreguard.work.ThreadPools;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * The flush's reopening of a job's files. Only Lustre makes the agent do it, so this class does.
 */
class ReopenIT {
  @AutoClose final Node node = new Node();

  /** Prints the names of that many written files on the mount, in the order of their queueing. */
  public static void main(String[] args) throws IOException {
    Set<Device> devices = Set.of(MountTable.own().at(args[0]).orElseThrow().device());
    WrittenFiles search = new WrittenFiles(ThreadPools.start(Clock.SYSTEM));
    List<WrittenFiles.File> files = List.of();
    while (files.size() < Integer.parseInt(args[1])) {
      files = search.on(devices).writers().stream().flatMap(one -> one.files().stream()).toList();
    }
    if (args.length > 2) {
      dropCapabilities();
    }
    Writeback.reopenSmallestFirst(files, () -> true)
        .forEach(file -> System.out.println(Path.of(file.path()).getFileName()));
  }

  /** Without CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH, root is refused as if it were squashed. */
  private static void dropCapabilities() throws Errno {
    byte[] header = Libc.struct(new byte[8]).putInt(0x20080522).array();
    byte[] sets = new byte[24];
    Libc.check(Libc.syscall(Libc.SYS_CAPGET, header, sets), "capget");
    Libc.struct(sets).putInt(0, Libc.struct(sets).getInt(0) & ~0b110);
    Libc.check(Libc.syscall(Libc.SYS_CAPSET, header, sets), "capset");
  }

  @Test
  void theSmallestComesFirstWhateverItsOffset() {
    node.job(
        """
        py 'for name, size in ("large", 3 << 20), ("large.1", 2 << 20), ("huge.2", 8 << 30):
            os.pwrite(os.open(M + "/job/" + name, os.O_WRONLY | os.O_CREAT), b"x", size - 1)
        for name, size in ("log", 5000), ("log.1", 100):
            os.write(os.open(M + "/job/" + name, os.O_WRONLY | os.O_CREAT), bytes(size))
        rest()'
        """);
    assertThat(node.box.sh(WritebackIT.java(ReopenIT.class) + " $DIR/lustre 5").lines())
        .containsExactly("log.1", "log", "large.1", "large", "huge.2");
  }

  @Test
  void whatRootIsRefusedIsReopenedAsTheJob() {
    Sandbox.requireRoot();
    node.job(
        """
        py 'os.setgid(20001); os.setuid(20001)
        os.write(os.open(M + "/job/private", os.O_WRONLY | os.O_CREAT, 0o600), b"x"); rest()'
        """);
    assertThat(node.box.sh(WritebackIT.java(ReopenIT.class) + " $DIR/lustre 1 squashed").lines())
        .containsExactly("private");
  }
}
