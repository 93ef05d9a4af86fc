package lustreguard.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;

/** Small values that many tests need. */
public final class Fixtures {
  static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(DeserializationFeature.USE_LONG_FOR_INTS)
          .build();

  private Fixtures() {}

  public static JsonNode json(String text) {
    try {
      return JSON.readValue(text, JsonNode.class);
    } catch (IOException e) {
      throw new AssertionError("not JSON: " + text, e);
    }
  }

  public static String resource(String name) {
    try (InputStream in = Fixtures.class.getResourceAsStream("/" + name)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A fuzzer's committed inputs, under their files' names. */
  public static Stream<Named<byte[]>> corpus(String name) throws IOException {
    Stream.Builder<Named<byte[]>> inputs = Stream.builder();
    try (Stream<Path> files = Files.list(Path.of("src/test/resources/corpus", name))) {
      for (Path file : files.sorted().toList()) {
        inputs.add(Named.of(file.getFileName().toString(), Files.readAllBytes(file)));
      }
    }
    return inputs.build();
  }

  /** A file of the project, by its path from the root. */
  public static String projectFile(String name) {
    try {
      return Files.readString(Path.of("..", name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
