package lustreguard.testing;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import lustreguard.journal.Log;
import lustreguard.text.Text;

/** A log that a test can read. */
public final class Lines implements Log {
  private final List<String> lines = new CopyOnWriteArrayList<>();

  @Override
  public void write(Level level, String message) {
    lines.add(Text.label(level) + ": " + message);
  }

  public List<String> all() {
    return List.copyOf(lines);
  }

  public List<String> with(String text) {
    return lines.stream().filter(line -> line.contains(text)).toList();
  }
}
