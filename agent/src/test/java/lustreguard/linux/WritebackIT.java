package lustreguard.linux;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import lustreguard.testing.Await;
import lustreguard.testing.Fuse;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import lustreguard.testing.Sandbox;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The shield's sync, on real mounts. Only Lustre makes the agent call it, so this class does. */
class WritebackIT {
  @AutoClose final Node node = new Node();

  /** Syncs the mount at that path so many times, and prints how many reached it. */
  public static void main(String[] args) throws IOException {
    Mount mount = MountTable.own().at(args[0]).orElseThrow();
    System.out.println("ready");
    int reached = 0;
    for (int i = Integer.parseInt(args[1]); i > 0; i--) {
      reached += Writeback.sync(Namespace.OWN, mount) ? 1 : 0;
    }
    System.out.println("reached " + reached);
  }

  /** The command that runs a test class's main. */
  static String java(Class<?> main) {
    String classPath =
        Arrays.stream(System.getProperty("java.class.path").split(":"))
            .map(entry -> Path.of(entry).toAbsolutePath().toString())
            .collect(joining(":"));
    return "$JAVA_HOME/bin/java -XX:TieredStopAtLevel=1 -cp %s %s"
        .formatted(Sandbox.word(classPath), main.getName());
  }

  private Program sync(String name, int times) {
    return node.box.start("exec %s $DIR/%s %d".formatted(java(WritebackIT.class), name, times));
  }

  @Test
  void aRootDirectoryThatIsClosedToRootIsOpenedAsItsOwner() {
    Sandbox.requireRoot();
    node.box.sh("chown 20001 $DIR/lustre; chmod 700 $DIR/lustre");
    String squashed = "setpriv --bounding-set -dac_override,-dac_read_search ";
    assertThat(node.box.sh(squashed + java(WritebackIT.class) + " $DIR/lustre 1"))
        .contains("reached 1");
  }

  @Test
  void nothingKeepsTheFileSystemBetweenSyncs() {
    assertThat(sync("lustre", 3).succeeds().out()).contains("reached 3");
    Program busy = sync("lustre", Integer.MAX_VALUE).says("ready");
    node.box.sh("umount -n $DIR/lustre");
    Await.until(node::isReleased);
    assertThat(busy.isRunning()).isTrue();
  }

  @Test
  void aSyncThatIsStuckOnADeadServerDoesNotMakeUmountFail() {
    Fuse fuse = new Fuse(node);
    fuse.hang(fuse.share("share"));
    Program stuck = sync("share", 1);
    Await.until(
        () ->
            node.box
                .sh("cat /proc/%d/task/*/wchan".formatted(stuck.pid()))
                .matches("(?s).*(request_wait|fuse).*"));
    node.job("share", "py 'assert libc.umount2(M.encode(), 0) == 0; rest()'");
    assertThat(node.mounts()).doesNotContain("/share ");
    assertThat(stuck.isRunning()).isTrue();
  }
}
