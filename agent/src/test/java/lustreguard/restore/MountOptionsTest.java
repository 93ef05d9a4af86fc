package lustreguard.restore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import lustreguard.linux.IdMap;
import lustreguard.linux.MountInfo;
import lustreguard.testing.Fixtures;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MountOptionsTest {
  private static String optionsOf(String mountInfo) {
    return new MountOptions(new IdMap("0 20001 1\n"), new IdMap("  0  0  4294967295\n"))
        .of(
            MountInfo.parse(mountInfo.getBytes(UTF_8)).stream()
                .filter(mount -> mount.point().equals("/mnt/l"))
                .findFirst()
                .orElseThrow());
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.15", "2.17"})
  void aRestoreNeverSwitchesLockingOff(String version) {
    assertThat(optionsOf(Fixtures.resource("lustre/" + version + "/mountinfo.txt")).split(","))
        .contains("rw", "noatime", "flock")
        .doesNotContain("nolock");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "lustre|rwnolock,flock|ro,nolock,flock",
        "nfs|rw,nolock|ro,nolock",
        "tmpfs|rw|ro",
        "tmpfs|rw,uid=20001,gid=7|ro,uid=0,gid=7"
      })
  void whatWasReallyAskedForIsKept(String type, String shown, String given) {
    assertThat(optionsOf("2 1 0:9 / /mnt/l ro - " + type + " a:/b " + shown)).isEqualTo(given);
  }
}
