package lustreguard.amlfs;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What people paste into the amlfs.* keys, and the mounts that it stands for. */
class AmlfsKeysTest {
  private static final String PLAIN = "10.0.0.4@tcp:/lustrefs||noatime,flock";
  private static final List<MountKey> KEYS = List.of(MountKey.values());

  /** Takes the four plain keys. */
  private static String read(String... values) {
    Map<String, String> keys = new HashMap<>();
    for (int i = 0; i < values.length; i++) {
      keys.put(KEYS.get(i).in("amlfs"), requireNonNullElse(values[i], ""));
    }
    return read(keys);
  }

  /** The problems, or else each source with its mount point and options. */
  private static String read(Map<String, String> given) {
    AmlfsKeys keys = new AmlfsKeys(given, path -> path.equals("/link") ? "/etc" : path);
    return keys.problems().isEmpty()
        ? keys.mounts().stream()
            .map(it -> it.source() + "|" + it.point().orElse("") + "|" + it.options())
            .collect(joining(" "))
        : keys.problems().stream().map(it -> it.key() + ": " + it.words()).collect(joining("\n"));
  }

  static Stream<String> addresses() {
    return Stream.of(
        "10.0.0.4@tcp0",
        "10.0.0.4@TCP:",
        "10.0.0.4:/lustrefs",
        " \"10.0.0.4@tcp0:/lustrefs/\"\r\n",
        "\u201c10.0.0.4\u00a0\u201d",
        "sudo mount -t lustre -o noatime,flock 10.0.0.4@tcp:/lustrefs /<client_path>",
        "10.0.0.4@tcp:/lustrefs </mount_point> lustre noatime,flock 0 0");
  }

  @ParameterizedTest
  @MethodSource("addresses")
  void anAddressInAnyFormIsTheSameMount(String address) {
    assertThat(read(address)).isEqualTo(PLAIN);
  }

  static Stream<String> wholeLines() {
    return Stream.of(
        "$ sudo mount -t lustre \\\r\n  \u2013o noatime,flock 10.0.0.4@tcp:/lustrefs \"/my data\"",
        "mount -t LUSTRE -onoatime,FLOCK 10.0.0.4@tcp0:/lustrefs /my\\040data/",
        "10.0.0.4@tcp:/lustrefs\t/my\\040data lustre noatime,flock 0 0");
  }

  @ParameterizedTest
  @MethodSource("wholeLines")
  void aWholeCommandOrLineMayBeInAnyKey(String line) {
    for (int key = 0; key < KEYS.size(); key++) {
      String[] values = new String[KEYS.size()];
      values[key] = line;
      assertThat(read(values))
          .as("%s", KEYS.get(key))
          .isEqualTo("10.0.0.4@tcp:/lustrefs|/my data|noatime,flock");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          10.0.0.4@tcp:/LustreFS # 10.0.0.4@tcp:/LustreFS
          10.0.0.4@tcp0:10.0.0.5@TCP0:/scratch # 10.0.0.4@tcp:10.0.0.5@tcp:/scratch
          10.0.0.4:10.0.0.5 # 10.0.0.4@tcp:10.0.0.5@tcp:/lustrefs
          10.1.0.4@o2ib1, 10.0.0.4@tcp:10.1.0.5@o2ib0:/fs/a # 10.1.0.4@o2ib1,10.0.0.4@tcp:10.1.0.5@o2ib:/fs/a
          mount -t lustre mgs01@o2ib:mgs02@o2ib:/home # mgs01@o2ib:mgs02@o2ib:/home
          mgs01:/home # mgs01@tcp:/home
          mgs.example.org@tcp # mgs.example.org@tcp:/lustrefs
          fd00::4@tcp10:fd00::5@tcp10:/fs # fd00::4@tcp10:fd00::5@tcp10:/fs
          12@kfi:0@lo:/fs # 12@kfi:0@lo:/fs
          """)
  void anySourceThatMountLustreTakes(String typed, String source) {
    assertThat(read(typed)).isEqualTo(source + "||noatime,flock");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      textBlock =
          """
          10.0.0.4 # '/a b/' # /lustrefs/x/ # "ro", "user_xattr" # lustrefs/x|/a b|ro,user_xattr
          10.0.0.4 # /lustrefs # tcp:/lustrefs/ # -o NoAtime, flock # lustrefs|/lustrefs|noatime,flock
          10.0.0.4 # /x/../y # ./lustrefs # ro; flock retry=2 0 0 # lustrefs/lustrefs|/y|ro,flock,retry=2
          10.0.0.4@tcp:/own/a # # a # # own/a||noatime,flock
          -o flock 10.0.0.4@tcp:/lustrefs /a # /a/ # b # flock,ro # lustrefs/b|/a|flock,ro
          """)
  void theKeysAddUp(String address, String point, String below, String options, String mount) {
    assertThat(read(address, point, below, options)).isEqualTo("10.0.0.4@tcp:/" + mount);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      textBlock =
          """
          1.0.0.1@tcp0 # # # # belongs to a stranger
          10.0.0.4@tcp:10.0.0.256@tcp:/fs # # # # "10.0.0.256" is not an IPv4 address
          mgs # # # # "mgs" is no part of a mount command
          10.0.0.4@tpc # # # # "tpc" is not one of Lustre's networks
          <MGS IP address>@tcp:/lustrefs # # # # is a placeholder
          /lustre # # # # it has no address
          10.0.0.4 /data none bind # # # # "none" is no part
          mount -t nfs 10.0.0.4:/data /a # # # # "nfs" is not the type lustre
          10.0.0.4:lustrefs # # # # is not a file system's name
          10.0.0.4@tcp:/overeight # # # # is not a file system's name
          10.0.0.4 -o # # # # has nothing after it
          10.0.0.4 # lustre # # # amlfs.mount_point: "lustre" is only the file system's type
          10.0.0.4 # / # # # the system needs
          10.0.0.4 # /link # # # "/etc" is a directory that the system needs
          10.0.0.4 # /<client_path> # # # is a placeholder
          10.0.0.4 # # a/../.. # # is not a directory that Lustre can mount
          10.0.0.4 # # # flock,$(id) # is not a mount option
          10.0.0.4@tcp:/lustrefs /a # /b # # # "/b" contradicts "/a" in amlfs.mgs_ip
          10.0.0.4@tcp:/lustrefs/a # # b # # "/b" contradicts "/a" in amlfs.mgs_ip
          10.0.0.4 # 10.0.0.5@tcp:/lustrefs # # # "10.0.0.5@tcp" contradicts "10.0.0.4@tcp"
          -o flock 10.0.0.4 # # # localflock # "localflock" contradicts "flock"
          """)
  void aMistakeIsNamed(String address, String point, String below, String options, String cause) {
    assertThat(read(address, point, below, options)).contains(cause).hasLineCount(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          B.MGS-IP=10.0.1.4 b.mount_point=/b b.subdirectory=x # 10.0.1.4@tcp:/lustrefs/x|/b|
          b.mgs_ip= b.mount_point=/b # 10.0.0.4@tcp:/lustrefs||
          b.mgs_ip=10.0.1.4 # amlfs.b.mount_point: a further file system has no default
          b.mgs_ip=10.0.1.4 b.mount_point=/lustre/ # amlfs.b.mount_point: amlfs.mgs_ip is mounted there
          scrach.subdirectory=x # amlfs.scrach.mgs_ip: the other amlfs.scrach.* keys need it
          b.mountpoint=/b # amlfs.b.mountpoint: did you mean amlfs.b.mount_point?
          b.c.mgs_ip=10.0.1.4 # amlfs.b.c.mgs_ip: did you mean amlfs.mgs_ip?
          java-home=/opt/java # amlfs.java-home: did you mean amlfs.java_home?
          mgs-ip=10.0.1.4 # amlfs.mgs-ip: it contradicts amlfs.mgs_ip
          install_client=perhaps # amlfs.install_client: "perhaps" is neither true nor false
          """)
  void keysBesideThePlainAddress(String more, String start) {
    Map<String, String> keys = new LinkedHashMap<>(Map.of("amlfs.mgs_ip", "10.0.0.4"));
    for (String key : more.split(" ", -1)) {
      keys.put("amlfs." + key.split("=", 2)[0], key.split("=", 2)[1]);
    }
    assertThat(read(keys)).startsWith(start);
  }

  @Test
  void aValueCannotAddALineToFstabOrTheLog() {
    assertThat(read("10.0.0.4", "/a\n/dev/sda /b"))
        .contains("not an absolute path")
        .hasLineCount(1);
  }

  @Test
  void refusesAValueThatIsTooLong() {
    assertThat(read("10.0.0.4 ".repeat(500))).contains("longer than 4096");
  }
}
