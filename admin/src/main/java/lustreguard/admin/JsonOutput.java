package lustreguard.admin;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.PrintWriter;

/** What {@code --json} prints: indented, and in ASCII whatever the terminal's encoding. */
public final class JsonOutput {
  private JsonOutput() {}

  public static void print(Record result, PrintWriter out) throws JsonProcessingException {
    out.println(
        new ObjectMapper()
            .writerWithDefaultPrettyPrinter()
            .with(JsonWriteFeature.ESCAPE_NON_ASCII)
            .writeValueAsString(result));
  }
}
