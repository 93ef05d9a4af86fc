package lustreguard.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import lustreguard.linux.KernelText;
import lustreguard.testing.Lines;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StateDirectoryTest {
  private static final HandledEvents LEDGER =
      HandledEvents.EMPTY.withAcknowledged(KernelText.decode(new byte[] {'a', (byte) 0xFF}));

  @TempDir Path directory;
  private final Lines log = new Lines();

  private StateDirectory store(String boot) {
    return new StateDirectory(directory, boot, log);
  }

  @Test
  void stateOutlivesTheAgentButNotTheBoot() {
    store("boot 1").write("a.json", LEDGER);
    assertThat(store("boot 1").read("a.json", HandledEvents.class)).contains(LEDGER);
    assertThat(store("boot 2").read("a.json", HandledEvents.class)).isEmpty();
  }

  @Test
  void aClearedFileIsNoDamage() {
    store("boot 1").write("a.json", LEDGER);
    store("boot 1").clear("a.json");
    assertThat(store("boot 1").read("a.json", HandledEvents.class)).isEmpty();
    assertThat(log.all()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"n\":", "", "[]", "{\"bootId\":\"boot 1\",\"reported\":[]}"})
  void aDamagedFileIsAWarning(String content) throws IOException {
    Files.writeString(directory.resolve("a.json"), content);
    assertThat(store("boot 1").read("a.json", HandledEvents.class)).isEmpty();
    assertThat(log.all()).singleElement().asString().contains("a.json, which cannot be read");
  }
}
