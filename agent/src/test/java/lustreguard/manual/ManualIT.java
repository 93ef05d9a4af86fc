package lustreguard.manual;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import lustreguard.testing.EndToEnd;
import lustreguard.testing.Fixtures;
import lustreguard.testing.Require;
import lustreguard.testing.Sandbox;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Types the commands of the README and of the first page into a shell, as they stand. */
@EndToEnd
class ManualIT {
  private static final Pattern BLOCK = Pattern.compile("(?s)```sh\n(.*?)```");

  // With a network of its own, since the page uses the simulator's default port.
  @AutoClose final Sandbox box = new Sandbox("--net");

  /** A checkout that counts as built, so that its script does not run Maven beside these tests. */
  @BeforeEach
  void checkOut() {
    box.sh(
        """
        mkdir -p $DIR/checkout/{scripts,agent/src/main,agent/target}; cd $DIR/checkout
        cp %s scripts; touch pom.xml project.ini agent/pom.xml
        ln -s %s agent/target/dist; touch agent/target/built
        """
            .formatted(
                Sandbox.word(Path.of("../scripts/lustre-guard").toAbsolutePath()),
                Sandbox.word(Sandbox.LAUNCHER.getParent().getParent())));
  }

  private static String commandsOf(String page) {
    return BLOCK
        .matcher(Fixtures.projectFile(page))
        .results()
        .map(block -> block.group(1))
        .collect(joining());
  }

  /** Every shell stops at its first failure, the one that a command opens too. */
  private String type(String commands) {
    box.write("typed", commands);
    return box.sh("cd $DIR/checkout; env TMPDIR=$DIR SHELLOPTS=errexit bash <$DIR/typed 2>&1");
  }

  /** Its other command is what runs this test. */
  @Test
  void theReadmesDemo() {
    List<String> commands = commandsOf("README.md").lines().toList();
    assertThat(commands).hasSize(2).last().asString().startsWith("scripts/test ");

    assertThat(type(commands.get(0)))
        .containsSubsequence(
            "schedules a Preempt",
            "checkpoint saved",
            "SIGKILL to",
            "acknowledged",
            "Outcome: released",
            "Clean: 1 node went",
            "\"solver\" (pid",
            "saved");
  }

  @Test
  void theFirstPageEndsInACleanReportAndARestoredMount() {
    Require.command("python3");
    // SIOCSIFFLAGS with IFF_UP, as `ip link set lo up` does.
    box.sh(
        "python3 -c 'import fcntl, socket, struct; fcntl.ioctl(socket.socket(), 0x8914, struct.pack(\"16sH22x\", b\"lo\", 1))'");

    assertThat(type(commandsOf("docs/admin/quickstart.md")))
        .containsSubsequence(
            "job: saved", "unmounted and sealed", "acknowledged", "\nClean", "ounted ");
  }
}
