package lustreguard.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.regex.Pattern;

/** A script that was started in a sandbox, with its pid in there. */
public record Program(Sandbox sandbox, String base, int pid) {
  public String out() {
    return sandbox.read(base + ".out");
  }

  public String err() {
    return sandbox.read(base + ".err");
  }

  public boolean isRunning() {
    return !sandbox.read(base + ".status").endsWith("\n");
  }

  /** Waits for its end. A signal gives 128 and its number. */
  public int status() {
    Await.until(() -> !isRunning(), () -> "still running: " + this);
    return Integer.parseInt(sandbox.read(base + ".status").strip());
  }

  public Program succeeds() {
    assertThat(status()).as("%s", this).isZero();
    return this;
  }

  /** Waits until it has printed the text, to either stream. */
  public Program says(String text) {
    return matches(Pattern.quote(text));
  }

  public Program matches(String regex) {
    Pattern pattern = Pattern.compile(regex);
    Await.until(
        () -> !isRunning() || pattern.matcher(out() + err()).find(),
        () -> "never said " + regex + ": " + this);
    assertThat(out() + err()).containsPattern(pattern);
    return this;
  }

  public JsonNode json() {
    status();
    return Fixtures.json(out());
  }

  public void signal(String name) {
    sandbox.sh("kill -" + name + " " + pid);
  }

  /** Kills it with all that it started, as systemd does. */
  public void crash() {
    sandbox.sh("kill -KILL -- -" + pid + " || kill -KILL " + pid);
    status();
  }

  @Override
  public String toString() {
    return sandbox.read(base) + out() + err();
  }
}
