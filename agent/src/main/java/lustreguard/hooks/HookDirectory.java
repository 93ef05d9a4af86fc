package lustreguard.hooks;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import lustreguard.journal.Log;
import lustreguard.linux.RootOnly;
import lustreguard.linux.Subprocess;
import lustreguard.text.Text;
import lustreguard.time.Backoff;
import lustreguard.time.Clock;
import lustreguard.time.Deadline;
import lustreguard.time.Moment;
import lustreguard.work.Task;
import lustreguard.work.Workers;

/** The executables under {@code hooks-dir}. They run as root, so only root's are trusted. */
public final class HookDirectory implements SiteHooks {
  private static final Pattern LEFTOVER =
      Pattern.compile("\\..*|.*(~|\\.(bak|orig|swp|disabled|rpm[a-z]+|dpkg-[a-z]+))");
  private static final Duration OVERTIME = Duration.ofSeconds(4);
  private static final int MOST_LINES = 200;
  private static final int LONGEST_LINE = 2000;

  private final Path directory;

  private final Workers workers;

  public HookDirectory(Path directory, Workers workers) {
    this.directory = directory;
    this.workers = workers;
  }

  @Override
  public void run(
      String phase, Map<String, String> environment, Supplier<Deadline> deadline, Log log) {
    List<Path> hooks = list(phase);
    CountDownLatch running = new CountDownLatch(hooks.size());
    for (Path hook : hooks) {
      Log own = log.prefixed(() -> "hook " + phase + "/" + hook.getFileName());
      workers.execute(
          () -> {
            run(hook, environment, deadline, own);
            running.countDown();
          });
    }
    // One that lies on a dead server never even starts.
    Backoff.until(() -> running.getCount() == 0, deadline.get().plus(OVERTIME));
  }

  /** Each hook that would not be run, and why. */
  public List<String> refusals() {
    return Stream.of("before", "after")
        .flatMap(phase -> list(phase).stream())
        .flatMap(hook -> objection(hook).map(why -> hook + ": " + why).stream())
        .toList();
  }

  private List<Path> list(String phase) {
    File[] entries = requireNonNullElse(directory.resolve(phase).toFile().listFiles(), new File[0]);
    return Arrays.stream(entries)
        .filter(entry -> !LEFTOVER.matcher(entry.getName()).matches() && !entry.isDirectory())
        .sorted()
        .map(File::toPath)
        .toList();
  }

  private static void run(
      Path hook, Map<String, String> environment, Supplier<Deadline> deadline, Log log) {
    Optional<String> objection = objection(hook);
    if (objection.isPresent()) {
      log.warn(" is refused: " + objection.get());
      return;
    }
    Clock clock = deadline.get().clock();
    Moment began = clock.now();
    AtomicInteger lines = new AtomicInteger();
    Consumer<String> relay =
        line -> {
          int number = lines.incrementAndGet();
          if (number <= MOST_LINES) {
            log.info(" says: " + Text.shorten(line, LONGEST_LINE));
          } else if (number == MOST_LINES + 1) {
            log.info(" says more, which is left out");
          }
        };
    try {
      int status =
          Subprocess.run(
              List.of(hook.toString()), environment, () -> deadline.get().hasPassed(), relay);
      log.write(
          status == 0 ? Log.Level.INFO : Log.Level.WARNING,
          " exited " + status + " after " + Text.duration(clock.now().since(began)));
    } catch (Task.Overdue e) {
      log.warn(" was killed at its deadline, after " + Text.duration(clock.now().since(began)));
    } catch (IOException e) {
      log.warn(" cannot be run: " + Text.reason(e));
    }
  }

  private static Optional<String> objection(Path hook) {
    try {
      Optional<String> untrusted = RootOnly.objection(hook);
      return untrusted.isPresent() || Files.isExecutable(hook)
          ? untrusted
          : Optional.of("it is not executable");
    } catch (IOException e) {
      return Optional.of(Text.reason(e));
    }
  }
}
