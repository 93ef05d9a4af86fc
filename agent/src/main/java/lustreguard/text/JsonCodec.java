package lustreguard.text;

import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.jr.ob.JSON;
import com.fasterxml.jackson.jr.ob.JSONObjectException;
import com.fasterxml.jackson.jr.ob.JacksonJrExtension;
import com.fasterxml.jackson.jr.ob.api.ExtensionContext;
import com.fasterxml.jackson.jr.ob.api.ReaderWriterModifier;
import com.fasterxml.jackson.jr.ob.api.ReaderWriterProvider;
import com.fasterxml.jackson.jr.ob.api.ValueReader;
import com.fasterxml.jackson.jr.ob.api.ValueWriter;
import com.fasterxml.jackson.jr.ob.impl.JSONReader;
import com.fasterxml.jackson.jr.ob.impl.JSONWriter;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * jackson-jr, set up for the project's records. Its bigger sibling would cost every idle node ten
 * megabytes. A record's component must not be named like a getter, as in "isOpen".
 */
public final class JsonCodec {
  /** For the agent's own files, where a name's stray bytes must come back as they were. */
  public static final JSON EXACT = builder(new ReaderWriterModifier() {}).build();

  /** For everybody else. A strict parser refuses a stray byte, so it becomes U+FFFD. */
  public static final JSON COMPACT = builder(new WellFormedText()).build();

  public static final JSON PRETTY = COMPACT.with(JSON.Feature.PRETTY_PRINT_OUTPUT);

  private JsonCodec() {}

  private static JSON.Builder builder(ReaderWriterModifier strings) {
    return JSON.builder(new JsonFactoryBuilder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build())
        .enable(
            JSON.Feature.WRITE_NULL_PROPERTIES,
            JSON.Feature.WRITE_RECORD_FIELDS_IN_DECLARATION_ORDER)
        .disable(JSON.Feature.USE_IS_GETTERS, JSON.Feature.FAIL_ON_DUPLICATE_MAP_KEYS)
        .register(
            new JacksonJrExtension() {
              @Override
              protected void register(ExtensionContext context) {
                context.appendProvider(new Instants()).appendModifier(strings);
              }
            });
  }

  private record AsText(Class<?> valueType, Function<Object, String> render)
      implements ValueWriter {
    @Override
    public void writeValue(JSONWriter context, JsonGenerator out, Object value) throws IOException {
      out.writeString(render.apply(value));
    }
  }

  private static final class WellFormedText extends ReaderWriterModifier {
    @Override
    public @Nullable ValueWriter overrideStandardValueWriter(
        JSONWriter context, Class<?> type, int id) {
      return type == String.class ? new AsText(type, text -> Text.wellFormed((String) text)) : null;
    }
  }

  private static final class Instants extends ReaderWriterProvider {
    @Override
    public @Nullable ValueWriter findValueWriter(JSONWriter context, Class<?> type) {
      return type == Instant.class ? new AsText(type, Object::toString) : null;
    }

    @Override
    public @Nullable ValueReader findValueReader(JSONReader context, Class<?> type) {
      return type != Instant.class
          ? null
          : new ValueReader(type) {
            @Override
            public @Nullable Object read(JSONReader reader, JsonParser in) throws IOException {
              try {
                return in.hasToken(JsonToken.VALUE_NULL) ? null : Instant.parse(in.getText());
              } catch (DateTimeException e) {
                throw JSONObjectException.from(in, "a time is not in ISO 8601");
              }
            }
          };
    }
  }
}
