package lustreguard.cli;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Stream;
import lustreguard.journal.Journal;
import lustreguard.journal.Log;
import lustreguard.linux.Host;
import lustreguard.linux.MountTable;
import lustreguard.linux.Systemd;
import lustreguard.settings.Flags;
import lustreguard.settings.Layer;
import lustreguard.settings.Placement;
import lustreguard.settings.Settings;
import lustreguard.settings.SettingsFile;
import lustreguard.text.Failure;
import lustreguard.text.JsonCodec;
import lustreguard.text.Text;
import lustreguard.time.Clock;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command that takes the settings. */
abstract class NodeCommand implements Callable<Integer> {
  static final Clock CLOCK = Clock.SYSTEM;

  @Spec private @Nullable CommandSpec spec;

  CommandLine line() {
    return requireNonNull(spec).commandLine();
  }

  /** The flags over the settings file, or a failure with every problem in both. */
  Settings settings() throws IOException {
    return settings(file(), Flags.read(line()), settings -> List.of());
  }

  Layer file() {
    return SettingsFile.read(Flags.configFile(line()));
  }

  /** A fault in an output setting is no reason to fail. */
  static Settings settings(Layer file, Layer flags, Function<Settings, List<String>> moreProblems)
      throws IOException {
    Settings settings = new Settings(file, flags);
    List<String> problems =
        Stream.of(
                withoutOutput(file),
                withoutOutput(flags),
                settings.conflicts(),
                Placement.ofMounts(settings, MountTable.own()),
                moreProblems.apply(settings))
            .flatMap(List::stream)
            .toList();
    if (!problems.isEmpty()) {
      throw Failure.usage(
          Stream.concat(problems.stream(), settings.outputProblems(MountTable.own()).stream())
              .distinct()
              .toList());
    }
    return settings;
  }

  static List<String> withoutOutput(Layer layer) {
    return layer.problems().stream().filter(it -> !layer.outputProblems().contains(it)).toList();
  }

  static void warnOfOutput(Settings settings, Log log) throws IOException {
    settings.outputProblems(MountTable.own()).forEach(it -> log.warn("going on without " + it));
  }

  void requireRoot() {
    if (!Host.isRoot()) {
      throw Failure.of(line().getCommandName() + " needs root: use sudo");
    }
  }

  /** The log on standard error, written out before the process exits. */
  static Journal openJournal() {
    Journal journal =
        Journal.open(System.err, Systemd.isJournalOnStandardError(System.getenv()), CLOCK);
    Runtime.getRuntime().addShutdownHook(new Thread(journal::flush, "flush-journal"));
    // A restarted agent resumes; one that has lost a thread might never finish.
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) -> {
          // One of okhttp's threads could not start another. The heap's own end stops the JVM.
          if (failure instanceof OutOfMemoryError) {
            return;
          }
          journal.error(
              "stopping after a fault in "
                  + thread.getName()
                  + ": "
                  + failure
                  + " at "
                  + Arrays.stream(failure.getStackTrace()).limit(5).toList());
          journal.flush();
          Runtime.getRuntime().halt(1);
        });
    return journal;
  }

  /** One line of output, whatever the text holds. */
  void say(String text) {
    line().getOut().println(Text.escape(text));
  }

  void print(Object json) throws IOException {
    line().getOut().println(JsonCodec.PRETTY.asString(json));
  }
}
