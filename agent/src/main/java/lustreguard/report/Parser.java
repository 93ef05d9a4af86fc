package lustreguard.report;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.function.ToIntFunction;
import lustreguard.record.EventRecord;
import lustreguard.text.JsonCodec;
import org.jspecify.annotations.Nullable;

/** Reads one file that anybody may have written. No message repeats its content. */
final class Parser {
  private static final int LARGEST = 16 << 20;
  private static final int SMALL = 256 << 10;
  private static final JsonFactory JSON =
      new JsonFactoryBuilder()
          .streamReadConstraints(StreamReadConstraints.builder().maxTokenCount(2_000_000).build())
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .build();

  /** Large files are read one at a time, so that memory does not depend on the readers' number. */
  private static final Object LARGE = new Object();

  private Parser() {}

  /** Only the one key that every format has. */
  public record Envelope(@Nullable Integer format) {}

  static <T> T read(Path file, Class<T> type, ToIntFunction<T> format) throws IOException {
    BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
    // To open a pipe would block.
    if (!attributes.isRegularFile()) {
      throw new IOException("it is not a regular file");
    }
    if (attributes.size() > LARGEST) {
      throw new IOException("it is over 16 MiB");
    }
    if (attributes.size() <= SMALL) {
      return parse(content(file), type, format);
    }
    synchronized (LARGE) {
      return parse(content(file), type, format);
    }
  }

  private static byte[] content(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return in.readNBytes(LARGEST);
    }
  }

  private static <T> T parse(byte[] json, Class<T> type, ToIntFunction<T> format)
      throws IOException {
    try (JsonParser parser = JSON.createParser(json)) {
      if (parser.nextToken() == JsonToken.START_OBJECT) {
        T value = JsonCodec.EXACT.beanFrom(type, parser);
        if (format.applyAsInt(value) == EventRecord.FORMAT && parser.nextToken() == null) {
          return value;
        }
      }
    } catch (IOException | RuntimeException e) {
      throw new IOException(diagnose(json), e);
    }
    throw new IOException(diagnose(json));
  }

  private static String diagnose(byte[] json) {
    try (JsonParser parser = JSON.createParser(json)) {
      if (parser.nextToken() == null) {
        return "it is empty";
      }
      parser.skipChildren();
      if (parser.nextToken() != null) {
        return "it holds more than one JSON value";
      }
    } catch (StreamConstraintsException e) {
      return "it is larger, or nested more deeply, than any record";
    } catch (IOException | RuntimeException e) {
      return "it is cut short, or is not JSON";
    }
    Integer format = formatOf(json);
    if (format == null || format < EventRecord.FORMAT) {
      return "it is not a record";
    }
    return format == EventRecord.FORMAT
        ? "it lacks a key, or has a value of the wrong kind"
        : "it is of format " + format + ", which needs a later lustre-guard";
  }

  private static @Nullable Integer formatOf(byte[] json) {
    try {
      return JsonCodec.EXACT.beanFrom(Envelope.class, json).format();
    } catch (IOException | RuntimeException e) {
      return null;
    }
  }
}
