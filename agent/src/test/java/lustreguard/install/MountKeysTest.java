package lustreguard.install;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What people paste into the amlfs.* keys, and the mount that it stands for. */
class MountKeysTest {
  private static final String PLAIN = "10.0.0.4@tcp:/lustrefs||noatime,flock";
  private static final List<String> KEYS =
      List.of("mgs_ip", "mount_point", "subdirectory", "mount_options");

  private static FakeNode node;

  @BeforeAll
  static void makeNode(@TempDir Path root) throws Exception {
    node = new FakeNode(root);
  }

  /** Prints the source, the mount point and the options of the user's choice. */
  private static Result read(String... values) throws Exception {
    for (int i = 0; i < KEYS.size(); i++) {
      node.set("amlfs." + KEYS.get(i), i < values.length && values[i] != null ? values[i] : "");
    }
    return node.shell(
        """
        for part in common jetpack fstab mount-keys; do . %s../files/lib/$part.sh; done
        need_mount nothing
        options=$(options_for_fstab "$options")
        printf %%s "$source|$point|${options%%%%,x-systemd.mount-timeout*}"
        """
            .formatted(FakeNode.SCRIPTS));
  }

  static Stream<String> addresses() {
    return Stream.of(
        "10.0.0.4@tcp0",
        "10.0.0.4@TCP:",
        "10.0.0.4:/lustrefs",
        " \"10.0.0.4@tcp0:/LustreFS/\"\r\n",
        "\u201c10.0.0.4\u00a0\u201d",
        "sudo mount -t lustre -o noatime,flock 10.0.0.4@tcp:/lustrefs /<client_path>",
        "10.0.0.4@tcp:/lustrefs </mount_point> lustre noatime,flock 0 0");
  }

  @ParameterizedTest
  @MethodSource("addresses")
  void anAddressInAnyFormIsTheSameMount(String address) throws Exception {
    assertThat(read(address).succeeded()).isEqualTo(PLAIN);
  }

  static Stream<String> wholeLines() {
    return Stream.of(
        "$ sudo mount -t lustre \\\r\n  \u2013o noatime,flock 10.0.0.4@tcp:/lustrefs \"/my data\"",
        "['mount -t LUSTRE -onoatime', 'FLOCK 10.0.0.4@tcp0:/lustrefs /my\\040data/']",
        "10.0.0.4@tcp:/lustrefs\t/my\\040data lustre defaults,noatime,flock,_netdev,nofail,"
            + "x-systemd.automount,x-systemd.requires=network.service 0 0");
  }

  @ParameterizedTest
  @MethodSource("wholeLines")
  void aWholeCommandOrLineMayBeInAnyKey(String line) throws Exception {
    for (int key = 0; key < KEYS.size(); key++) {
      String[] values = new String[KEYS.size()];
      values[key] = line;
      assertThat(read(values).succeeded())
          .as(KEYS.get(key))
          .isEqualTo("10.0.0.4@tcp:/lustrefs|/my data|noatime,flock");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      textBlock =
          """
          10.0.0.4 # '/a b/' # /lustrefs/x/ # ['ro', 'user_xattr'] # lustrefs/x|/a b|ro,user_xattr
          10.0.0.4 # /lustrefs # tcp:/lustrefs/ # -o NoAtime, flock # lustrefs|/lustrefs|noatime,flock
          10.0.0.4 # # ./lustrefs # ro; flock retry=2 0 0 # lustrefs/lustrefs||ro,flock,retry=2
          10.0.0.4@tcp:/own/a # # a # # own/a||noatime,flock
          -o flock 10.0.0.4@tcp:/lustrefs /a # /a/ # b # flock,ro # lustrefs/b|/a|flock,ro
          """)
  void theKeysAddUp(String address, String point, String below, String options, String mount)
      throws Exception {
    assertThat(read(address, point, below, options).succeeded())
        .isEqualTo("10.0.0.4@tcp:/" + mount);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      textBlock =
          """
          1.0.0.1@tcp0 # # # # belongs to a stranger
          10.0.0.256 # # # # '10.0.0.256' is not an IPv4 address
          mgs # # # # 'mgs' is no part of a mount command
          10.0.0.4@o2ib # # # # network is tcp, not 'o2ib'
          <MGS IP address>@tcp:/lustrefs # # # # placeholder
          /lustre # # # # it has no address
          10.0.0.4 /etc none bind # # # # 'none' is no part
          mount -t nfs 10.0.0.4:/data /a # # # # the type is 'nfs'
          10.0.0.4 # lustre # # # amlfs.mount_point is 'lustre'
          10.0.0.4 # / # # # the system needs /
          10.0.0.4 # /<client_path> # # # placeholder
          10.0.0.4 # # a/../.. # # amlfs.subdirectory is
          10.0.0.4 # # # flock,$(id) # is not a mount option
          10.0.0.4@tcp:/lustrefs /a # /b # # # amlfs.mgs_ip says '/a', and amlfs.mount_point says '/b'
          10.0.0.4@tcp:/lustrefs/a # # b # # amlfs.mgs_ip says '/a', and amlfs.subdirectory says '/b'
          10.0.0.4 # 10.0.0.5@tcp:/lustrefs # # # amlfs.mount_point says '10.0.0.5'
          -o flock 10.0.0.4 # # # localflock # 'flock', and amlfs.mount_options says 'localflock'
          """)
  void aMistakeIsNamed(String address, String point, String below, String options, String cause)
      throws Exception {
    assertThat(read(address, point, below, options).failed()).contains(cause).hasLineCount(2);
  }

  @Test
  void aValueCannotAddALineToFstabOrTheLog() throws Exception {
    assertThat(read("10.0.0.4", "/a\n/dev/sda /b").failed()).hasLineCount(2);
  }

  @Test
  void refusesAValueThatIsTooLong() throws Exception {
    assertThat(read("10.0.0.4 ".repeat(500)).failed()).contains("longer than 4096");
  }
}
