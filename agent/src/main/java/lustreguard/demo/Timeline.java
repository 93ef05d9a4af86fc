package lustreguard.demo;

import java.io.PrintStream;
import java.util.Locale;
import lustreguard.text.Text;
import lustreguard.time.Clock;
import lustreguard.time.Moment;
import org.jspecify.annotations.Nullable;

/** Prints who did what, and from the notice on, when. */
public final class Timeline {
  private static final String ESCAPE = "\033[";

  private final PrintStream out;
  private final boolean coloured;
  private final Clock clock;
  private @Nullable Moment zero;

  public Timeline(PrintStream out, boolean coloured, Clock clock) {
    this.clock = clock;
    this.out = out;
    this.coloured = coloured;
  }

  synchronized void startClock() {
    zero = clock.now();
  }

  synchronized void heading(String text) {
    out.println();
    out.println(paint("1", text));
  }

  synchronized void note(String text) {
    out.println(("  " + text).stripTrailing());
  }

  synchronized void add(String who, String what) {
    String when =
        zero == null
            ? ""
            : String.format(Locale.ROOT, "%7.3f s  ", clock.now().since(zero).toMillis() / 1000.0);
    String colour = who.equals("agent") ? "32" : who.equals("Azure") ? "34" : "33";
    out.println(
        "  "
            + paint("2", when)
            + paint(colour, String.format("%-10s", who))
            + " "
            + Text.escape(what));
  }

  private String paint(String code, String text) {
    return coloured ? ESCAPE + code + "m" + text + ESCAPE + "0m" : text;
  }
}
