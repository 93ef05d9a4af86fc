package lustreguard.linux;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class MountInfoTest {
  private static final String GOOD =
      "26 21 1273:181606 /sub /mnt/l rw shared:6 master:1 - lustre 10.9.0.1@tcp:/lustre rw,flock\n";

  private static List<Mount> parse(String text) {
    return MountInfo.parse(text.getBytes(ISO_8859_1));
  }

  @Test
  void aLustreLineIsReadWhole() {
    assertThat(parse(GOOD))
        .containsExactly(
            new Mount(
                26,
                21,
                new Device(1273, 181606),
                "/sub",
                "/mnt/l",
                "rw",
                true,
                "lustre",
                "10.9.0.1@tcp:/lustre",
                "rw,flock"));
  }

  @Test
  void anEmptySourceIsNotAMissingField() {
    assertThat(parse("1 0 0:5 / /a rw - tmpfs  rw\n"))
        .extracting(Mount::source)
        .containsExactly("");
  }

  @Test
  void anOverlaysLayersAreUnescaped() {
    assertThat(
            parse(
                    "1 0 0:5 / /a rw - overlay o rw,lowerdir=/l\\040x:/b\\134:c,upperdir=/u,lowerdir+=/n\n")
                .get(0)
                .layers())
        .containsExactly("/l x", "/b:c", "/u", "/n");
  }

  @Test
  void aPathLeadsToTheMountOnTopNotToOneThatIsHidden() {
    MountTable table =
        new MountTable(
            new Namespace("n", "", Optional.empty()),
            parse(
                """
        1 0 8:1 / / rw - ext4 sda rw
        2 1 0:2 / /a/b rw - tmpfs hidden rw
        3 1 0:3 / /a rw - tmpfs covered rw
        4 3 0:4 / /a rw - tmpfs top rw
        """));
    assertThat(
            Stream.of("/a/b/c", "/a", "/ab")
                .map(path -> table.containing(path).orElseThrow().source()))
        .containsExactly("top", "top", "sda");
  }

  @Property(seed = "4")
  void anyPathSurvivesTheKernelsEscaping(@ForAll byte[] name) {
    String path = "/" + new String(name, ISO_8859_1);
    String escaped =
        path.replace("\\", "\\134")
            .replace(" ", "\\040")
            .replace("\t", "\\011")
            .replace("\n", "\\012");
    assertThat(
            KernelText.encode(parse("1 0 0:5 / " + escaped + " rw - tmpfs x rw\n").get(0).point()))
        .isEqualTo(path.getBytes(ISO_8859_1));
  }

  @Property(seed = "6")
  void noLineHidesAnother(@ForAll byte[] content) {
    List<Mount> mounts = parse(new String(content, ISO_8859_1) + "\n" + GOOD);
    assertThat(mounts).endsWith(parse(GOOD).get(0));
    MountTable table = new MountTable(new Namespace("n", "", Optional.empty()), mounts);
    for (Mount mount : mounts) {
      assertThat(mount.layers()).doesNotContainNull();
      assertThat(table.ancestorsOf(mount)).hasSizeLessThanOrEqualTo(mounts.size());
      assertThat(table.containing(mount.point()).stream())
          .allMatch(on -> Mount.isWithin(mount.point(), on.point()));
    }
  }
}
