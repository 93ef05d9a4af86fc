package lustreguard.settings;

import com.code_intelligence.jazzer.junit.FuzzTest;
import java.io.IOException;
import java.util.stream.Stream;
import lustreguard.testing.Fixtures;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.provider.MethodSource;

/** Replays its corpus. With JAZZER_FUZZ=1 it searches on from there. */
class SettingsFuzzer {
  static Stream<Named<byte[]>> corpus() throws IOException {
    return Fixtures.corpus("settings");
  }

  @MethodSource("corpus")
  @FuzzTest(maxDuration = "2m")
  void settings(byte[] content) {
    new SettingsTest().anyBytesGiveSettingsOrProblems(content);
  }
}
