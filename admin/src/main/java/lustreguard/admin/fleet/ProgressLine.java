package lustreguard.admin.fleet;

import java.io.PrintWriter;
import java.util.function.Consumer;
import lustreguard.text.Text;

/** One line that says what is going on and rewrites itself. Silent except on a terminal. */
final class ProgressLine implements Consumer<String>, AutoCloseable {
  private static final String ERASE = "\r\033[K";

  private final PrintWriter err;
  private final boolean terminal;

  ProgressLine(PrintWriter err, boolean terminal) {
    this.err = err;
    this.terminal = terminal;
  }

  @Override
  public void accept(String activity) {
    // Short, because a line that wraps cannot be erased.
    show(Text.shorten(Text.escape(activity + "..."), 76));
  }

  /** Makes way for other output. */
  void clear() {
    show("");
  }

  private synchronized void show(String text) {
    if (terminal) {
      err.print(ERASE + text);
      err.flush();
    }
  }

  @Override
  public void close() {
    clear();
  }
}
