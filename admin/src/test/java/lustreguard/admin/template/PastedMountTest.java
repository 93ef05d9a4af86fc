package lustreguard.admin.template;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The check and the installer make the same of whatever is pasted into the mount's keys. */
class PastedMountTest {
  /** The spec's own parser, which changes nothing, with the keys' values taken from files. */
  private static final String INSTALLER =
      """
      for part in jetpack fstab mount-keys; do . "../specs/default/cluster-init/files/lib/$part.sh"; done
      export LC_ALL=C
      keys=$1
      jetpack() { cat "$keys/$2"; }
      retry() { "${@:2}"; }
      say() { :; }
      die() { printf refused; exit; }
      need_mount nothing
      printf %s "$source ${point:-/lustre}"
      """;

  @TempDir Path keys;

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      quoteCharacter = '~',
      textBlock =
          """
          10.1.2.3@tcp0 # # # # /lustrefs /lustre
          \u201c10.1.2.3@TCP:/LustreFS/\u00a0\u201d # # # # /lustrefs /lustre
          sudo mount -t lustre -o noatime,flock 10.1.2.3@tcp:/lustrefs /<client_path> # /a b/ # # # /lustrefs /a b
          $ mount -t lustre \u2013o flock 10.1.2.3:/own/x "/a b" # # x/ # flock, ro # /own/x /a b
          ~~ # 10.1.2.3@tcp:/lustrefs /a\\040b lustre defaults,nofail,x-systemd.automount 0 0 # # # /lustrefs /a b
          10.1.2.3 # /x/../y # tcp:/lustrefs/d # defaults,noatime,flock,_netdev,nofail # /lustrefs/d /y
          10.1.2.3 # # ./lustrefs # -oRO; retry=2 # /lustrefs/lustrefs /lustre
          1.0.0.1@tcp0 # # # # a placeholder
          10.1.2.300 # # # # is not an IPv4 address
          10.1.2.3@tcp1 # # # # is not Managed Lustre's network
          <MGS IP address>@tcp:/lustrefs # # # # is a placeholder
          mgs-host # # # # is no part of a mount command
          /data # # # # it has no address
          mount -t nfs 10.1.2.3:/data /a # # # # is not the type lustre
          10.1.2.3:lustrefs # # # # is not a file system's name
          10.1.2.3 -o # # # # has nothing after it
          10.1.2.3 # lustre # # # is only the file system's type
          10.1.2.3 # /usr/share # # # the system needs
          10.1.2.3 # /<client_path> # # # is a placeholder
          10.1.2.3 # # a/../b # # is not a directory that Lustre can mount
          10.1.2.3 # # # flock,(ro) # is not a mount option
          10.1.2.3@tcp:/lustrefs /a # /b # # # "/b" contradicts "/a" in amlfs.mgs_ip
          10.1.2.3@tcp:/lustrefs/a # # b # # "/b" contradicts "/a" in amlfs.mgs_ip
          10.1.2.3 # # # 10.1.2.4@tcp:/lustrefs # "10.1.2.4" contradicts "10.1.2.3"
          -o noatime 10.1.2.3 # # # relatime # "relatime" contradicts "noatime"
          """)
  void agreesWithTheInstaller(
      String address, String point, String below, String options, String expected)
      throws IOException, InterruptedException {
    String[] values = {address, point, below, options};
    StringBuilder text = new StringBuilder("[cluster c]\n[[node a]]\n[[[configuration]]]\n");
    for (int i = 0; i < values.length; i++) {
      String value = values[i] == null ? "" : values[i];
      text.append(PastedMount.KEYS.get(i)).append(" = ").append(value).append('\n');
      Files.writeString(keys.resolve(PastedMount.KEYS.get(i)), value);
    }
    Cluster cluster = Samples.parse(text.toString()).clusters().get(0);
    Node node = cluster.realNodes().get(0);
    Verdict verdict = Verdict.on(cluster, node);

    Optional<String> mountPoint = new MountCheck(node, verdict).run();

    if (expected.startsWith("/")) {
      String[] mount = expected.split(" ", 2);
      assertThat(verdict.gaps()).isEmpty();
      assertThat(verdict.covered())
          .containsExactly(
              "mounts Lustre from 10.1.2.3"
                  + (mount[0].equals("/lustrefs") ? "" : "@tcp:" + mount[0]));
      assertThat(mountPoint).hasValue(mount[1]);
      assertThat(installer()).isEqualTo("10.1.2.3@tcp:" + expected);
    } else {
      assertThat(verdict.gaps()).singleElement().asString().contains(expected);
      assertThat(installer()).isEqualTo("refused");
    }
  }

  private String installer() throws IOException, InterruptedException {
    Process bash =
        new ProcessBuilder("bash", "-c", INSTALLER, "bash", keys.toString())
            .redirectErrorStream(true)
            .start();
    String output = new String(bash.getInputStream().readAllBytes(), UTF_8);
    assertThat(bash.waitFor()).as(output).isZero();
    return output;
  }
}
