package lustreguard.inventory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import lustreguard.linux.Device;
import lustreguard.linux.KernelText;
import lustreguard.linux.Mount;
import lustreguard.state.SavedFileSystem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a seal's source tells a later agent, and what it must not tell a script. */
class SealTest {
  private static Mount seal(String source) {
    return new Mount(2, 1, Device.parse("0:9"), "/", "/data", "ro", false, "tmpfs", source, "ro");
  }

  static Stream<String> sources() {
    return Stream.of(
        "scratch",
        "10.0.0.4:/export",
        "a b|c ü",
        KernelText.decode(new byte[] {'c', 'a', 'f', (byte) 0xE9}));
  }

  @ParameterizedTest
  @MethodSource("sources")
  void itRecordsTheSourceWithoutShowingIt(String source) {
    String text =
        Seal.sourceFor(
            FileSystem.of(
                new SavedFileSystem(
                    "nfs",
                    "",
                    "0:42",
                    null,
                    List.of(source),
                    List.of(),
                    List.of(),
                    null,
                    null,
                    false)));
    assertThat(text).doesNotContain(source);
    FileSystem behind = Seal.behind(seal(text)).orElseThrow();
    assertThat(behind.seen().sources()).containsExactly(source);
    assertThat(behind.device()).contains(Device.parse("0:42"));
  }

  @Test
  void lustresGivesBackItsNameAndEverySource() {
    List<String> sources = List.of("10.0.0.4@tcp:/lustrefs", "10.0.0.4@tcp:/lustrefs/apps");
    SavedFileSystem saved =
        new SavedFileSystem(
            "lustre",
            "lustrefs",
            "1273:181606",
            null,
            sources,
            List.of(),
            List.of(),
            null,
            null,
            false);
    FileSystem behind = Seal.behind(seal(Seal.sourceFor(FileSystem.of(saved)))).orElseThrow();
    assertThat(behind.name()).isEqualTo("lustrefs");
    assertThat(behind.seen().sources()).containsExactlyInAnyOrderElementsOf(sources);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "|nfs|0:42", "|nfs|x|61", "|nfs|0:42|6", "|nfs|0:42|zz"})
  void aMalformedOneIsIgnored(String fields) {
    assertThat(Seal.behind(seal(Mount.SEAL + fields))).isEmpty();
  }
}
