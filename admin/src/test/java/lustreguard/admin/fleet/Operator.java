package lustreguard.admin.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.azure.core.credential.AccessToken;
import com.azure.core.credential.TokenCredential;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import lustreguard.admin.fleet.arm.Pace;
import lustreguard.admin.fleet.arm.Target;
import lustreguard.command.CommandLines;
import reactor.core.publisher.Mono;

/** Runs the fleet commands against a fake, with a fixed credential. */
final class Operator {
  static final String TOKEN = "fixed-token-5f1c9a";
  static final TokenCredential FIXED =
      request -> Mono.just(new AccessToken(TOKEN, OffsetDateTime.now(ZoneOffset.UTC).plusHours(1)));
  private static final Pace BRISK = new Pace(Duration.ofMillis(1), Duration.ofMillis(10));

  record Result(int status, String out, String err) {
    JsonNode json() {
      try {
        return new ObjectMapper().readTree(out);
      } catch (IOException e) {
        throw new UncheckedIOException(out + err, e);
      }
    }

    /** Standard output, with the padding between columns shown as " | ". */
    List<String> rows() {
      return out.lines().map(line -> line.strip().replaceAll(" {2,}", " | ")).toList();
    }

    /** The one line on standard error, of a run that ended with this status. */
    String complaint(int expectedStatus) {
      assertThat(err).startsWith("lustre-guard-admin: ").hasLineCount(1);
      assertThat(status).as(err).isEqualTo(expectedStatus);
      return err.strip().substring("lustre-guard-admin: ".length());
    }
  }

  final List<Target> signIns = new ArrayList<>();
  TokenCredential credential = FIXED;
  String endpoint;
  String subscription = Resources.SUBSCRIPTION;
  String typed = "";
  boolean terminal;

  Operator(FakeArm arm) {
    endpoint = arm.url();
  }

  /** Every run also checks that the token is not printed. */
  Result run(String... arguments) {
    List<String> all = new ArrayList<>(List.of(arguments));
    all.addAll(List.of("--endpoint", endpoint, "--subscription", subscription));
    Surroundings surroundings =
        new Surroundings(
            target -> {
              signIns.add(target);
              return credential;
            },
            new ByteArrayInputStream(typed.getBytes(UTF_8)),
            terminal,
            BRISK);
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status =
        CommandLines.configure(
                FleetCommand.commandLine(surroundings).setCommandName("lustre-guard-admin"))
            .setOut(new PrintWriter(out, true))
            .setErr(new PrintWriter(err, true))
            .execute(all.toArray(String[]::new));
    assertThat(out + "\n" + err).doesNotContain(TOKEN).doesNotContain("\tat ");
    return new Result(status, out.toString(), err.toString());
  }
}
