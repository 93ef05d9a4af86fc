package lustreguard.admin.template;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Searches for files that break {@link AnyFileTest}'s rule; docs/reference/templates.md has the
 * command. Its name keeps it out of the usual run, since Jazzer instruments the JVM that other
 * tests share. AnyFileTest replays its corpus there.
 */
class TemplateFuzzer {
  static Stream<byte[]> seeds() {
    return AnyFileTest.samples().map(text -> text.getBytes(UTF_8));
  }

  @MethodSource("seeds")
  @FuzzTest(maxDuration = "3m")
  void anyFile(byte[] file) {
    AnyFileTest.assertRefusedByLineOrPatchedOnce(file);
  }
}
