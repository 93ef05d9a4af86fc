package lustreguard.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import lustreguard.text.Text;
import lustreguard.time.Backoff;
import lustreguard.time.Clock;
import lustreguard.work.Workers;

/** The log. A thread of its own writes it, so that a reader that is stuck delays nothing. */
public final class Journal implements Log {
  private static final int CAPACITY = 25_000;
  private static final Duration FLUSH_LIMIT = Duration.ofSeconds(2);

  private record Line(long epochMillis, Level level, String message) {}

  private final BlockingQueue<Line> queue = new LinkedBlockingQueue<>(CAPACITY);
  private final AtomicInteger unwritten = new AtomicInteger();
  private final AtomicInteger dropped = new AtomicInteger();
  private final PrintStream out;
  private final Clock clock;
  private final boolean forSystemd;

  private Journal(PrintStream out, boolean forSystemd, Clock clock) {
    this.clock = clock;
    this.out = out;
    this.forSystemd = forSystemd;
  }

  /** systemd's journal adds the time itself, and takes each line's priority from a prefix. */
  public static Journal open(PrintStream out, boolean forSystemd, Clock clock) {
    Journal journal = new Journal(out, forSystemd, clock);
    Workers.spawn("journal", journal::drain);
    return journal;
  }

  /** Words each line as a journal would, and throws it away. */
  public static Log nowhere(Clock clock) {
    return (level, message) ->
        append(
            new StringBuilder(), new Line(clock.wallTime().toEpochMilli(), level, message), false);
  }

  @Override
  public void write(Level level, String message) {
    unwritten.incrementAndGet();
    if (!queue.offer(new Line(clock.wallTime().toEpochMilli(), level, message))) {
      unwritten.decrementAndGet();
      dropped.incrementAndGet();
    }
  }

  public void flush() {
    Backoff.until(() -> unwritten.get() == 0, clock.after(FLUSH_LIMIT));
  }

  private void drain() {
    try {
      while (true) {
        List<Line> lines = new ArrayList<>(List.of(queue.take()));
        queue.drainTo(lines, 100);
        StringBuilder text = new StringBuilder();
        lines.forEach(line -> append(text, line, forSystemd));
        if (queue.isEmpty() && dropped.get() > 0) {
          append(
              text,
              new Line(
                  clock.wallTime().toEpochMilli(),
                  Level.WARNING,
                  Text.count(dropped.getAndSet(0), "line")
                      + " left out: the log was not being read"),
              forSystemd);
        }
        out.writeBytes(text.toString().getBytes(UTF_8));
        out.flush();
        unwritten.addAndGet(-lines.size());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static void append(StringBuilder text, Line line, boolean forSystemd) {
    if (forSystemd) {
      text.append(
          line.level() == Level.INFO ? "<6>" : line.level() == Level.WARNING ? "<4>" : "<3>");
    } else {
      String seconds = Instant.ofEpochSecond(line.epochMillis() / 1000).toString();
      text.append(seconds, 0, seconds.length() - 1)
          .append('.')
          .append(Long.toString(1000 + line.epochMillis() % 1000), 1, 4)
          .append("Z ");
    }
    if (line.level() != Level.INFO) {
      text.append(Text.label(line.level())).append(": ");
    }
    // Shortened, because the journal would split a longer line, and the rest could pass for
    // another.
    text.append(Text.shorten(Text.escape(line.message()), 8000)).append('\n');
  }
}
