package lustreguard.admin.template;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The rule for any bytes at all, on the fuzzer's seeds and on its corpus. */
class AnyFileTest {
  /** Jazzer reads its seeds from here, and adds what it finds. */
  private static final Path CORPUS =
      Path.of("src/test/resources/lustreguard/admin/template/TemplateFuzzerInputs/anyFile");

  static List<Path> corpus() throws IOException {
    try (Stream<Path> files = Files.list(CORPUS)) {
      return files.sorted().toList();
    }
  }

  static Stream<String> samples() {
    return Stream.of("site.txt", "site-patched.txt", "predecessor.txt", "layers.txt", "mixed.txt")
        .map(Samples::read);
  }

  @ParameterizedTest
  @MethodSource("corpus")
  void isRefusedByLineOrPatchedOnce(Path file) throws IOException {
    assertRefusedByLineOrPatchedOnce(Files.readAllBytes(file));
  }

  @ParameterizedTest(name = "sample {index}")
  @MethodSource("samples")
  void soIsEachSample(String text) {
    assertRefusedByLineOrPatchedOnce(text.getBytes(UTF_8));
  }

  /** Reaches tangles of inheritance that a fuzzer's changes of single bytes seldom do. */
  @Property(seed = "20260214", tries = 500)
  void soIsAnyOrderOfLines(@ForAll("jumbles") String text) {
    assertRefusedByLineOrPatchedOnce(text.getBytes(UTF_8));
  }

  @Provide
  Arbitrary<String> jumbles() {
    return Arbitraries.of(Samples.read("pieces.txt").lines().toList())
        .list()
        .ofMaxSize(16)
        .map(
            lines ->
                "[cluster c]\n[[nodearray a]]\n" + String.join("\n", lines).replace('|', '\n'));
  }

  static void assertRefusedByLineOrPatchedOnce(byte[] file) {
    Template template;
    try {
      Source source = Samples.source(file);
      assertThat(source.encode()).isEqualTo(file);
      template = Template.parse(source.text());
    } catch (MalformedTemplate e) {
      assertThat(e.line()).isBetween(1, file.length + 1);
      return;
    }
    Patcher patcher = new Patcher(Samples.VERSION, Optional.empty());
    Checker checker = new Checker(Samples.VERSION);
    Template patched = patcher.patch(template).template();

    assertThat(checker.check(patched)).hasSameSizeAs(checker.check(template));
    assertThat(patcher.patch(patched).template().text()).isEqualTo(patched.text());
  }
}
