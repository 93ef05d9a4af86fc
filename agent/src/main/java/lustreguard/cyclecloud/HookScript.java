package lustreguard.cyclecloud;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import lustreguard.linux.Leases;

/** One of jetpack's hook scripts: whatever other projects put there, and a call of the agent. */
public final class HookScript {
  /** jetpack approves each of these at once if it has no script. A Freeze is none of ours. */
  public static final List<String> EVENT_TYPES =
      List.of("Preempt", "Terminate", "Reboot", "Redeploy");

  // Long enough for whoever is writing to the file to finish.
  private static final Duration SETTLED = Duration.ofSeconds(1);

  private final String eventType;
  private final Path relay;
  private final Path file;
  private final HookFragments fragments;
  // Spares an idle agent the work of finding out again.
  private String knownToBeRight = "\0\0";

  public HookScript(Path jetpackHome, String eventType) {
    this.eventType = eventType;
    relay = HookRelay.in(jetpackHome);
    file = relay.resolveSibling("on" + eventType + ".sh");
    fragments = new HookFragments(file);
  }

  public static List<HookScript> all(Path jetpackHome) {
    return EVENT_TYPES.stream().map(type -> new HookScript(jetpackHome, type)).toList();
  }

  public Path file() {
    return file;
  }

  String eventType() {
    return eventType;
  }

  /** Whether jetpack reaches the agent through it. */
  public boolean isInPlace() {
    try {
      String text = HookFile.read(file);
      return HookText.hasOurs(text)
          && Files.isExecutable(file)
          && (callsTheCommandItself(text) || Files.isExecutable(relay));
    } catch (IOException e) {
      return false;
    }
  }

  /** The first stored form of a hook script runs {@code lustre-guard hook} with no relay. */
  private boolean callsTheCommandItself(String text) {
    return text.contains("' hook " + eventType + HookText.MARK);
  }

  /** Whether another project has anything to run in it. */
  boolean hasOthers() throws IOException {
    String theirs = HookText.theirs(HookFile.read(file));
    return HookText.hasCommands(theirs) || !fragments.commandsBeside(theirs).isEmpty();
  }

  /**
   * Other projects' commands that the {@link HookRelay} does not run: those of the first stored
   * form.
   */
  List<List<String>> leftToTheCommand() throws IOException {
    String text = HookFile.read(file);
    String theirs = HookText.theirs(text);
    List<List<String>> commands = new ArrayList<>(fragments.commandsBeside(theirs));
    if (callsTheCommandItself(text) && HookText.hasCommands(theirs)) {
      commands.add(List.of(file.toString()));
    }
    return commands;
  }

  /**
   * Makes the file call the relay, and says whether it had to. Nothing of others' is lost.
   *
   * @param now if given, a file that was written a moment ago is left alone
   */
  boolean repair(Optional<Instant> now) throws IOException {
    String found = HookFile.read(file);
    if ((found.equals(knownToBeRight) && Files.isExecutable(file))
        || isBeingWritten(now)
        || !found.equals(HookFile.read(file))) {
      return false;
    }
    String theirs = HookText.theirs(found);
    Optional<Path> primary = theirs.isEmpty() ? fragments.primary() : Optional.empty();
    Optional<String> wanted =
        primary.isPresent() ? withRelay(runnable(HookFile.read(primary.get()))) : withRelay(theirs);
    if (wanted.isEmpty() && primary.isPresent()) {
      primary = Optional.empty();
      wanted = withRelay("");
    }
    String text =
        wanted.isPresent() ? wanted.get() : withRelay(moved(found).caller()).orElseThrow();
    boolean isWrong = !text.equals(found) || !Files.isExecutable(file);
    if (isWrong) {
      HookFile.write(file, text);
    }
    if (primary.isPresent()) {
      fragments.forget(primary.get());
    }
    knownToBeRight = text;
    return isWrong;
  }

  private static String runnable(String fragment) {
    return fragment.startsWith("#!") ? fragment : HookText.BASH + fragment;
  }

  private Optional<String> withRelay(String theirs) {
    return HookText.withRelay(theirs, relay, eventType);
  }

  /** Its writer would go on with the file that a repair has replaced. */
  private boolean isBeingWritten(Optional<Instant> now) throws IOException {
    if (Leases.isOpenForWriting(file)) {
      return true;
    }
    if (now.isEmpty() || !Files.exists(file, NOFOLLOW_LINKS)) {
      return false;
    }
    Instant written = Files.getLastModifiedTime(file, NOFOLLOW_LINKS).toInstant();
    return Duration.between(written, now.get()).abs().compareTo(SETTLED) < 0;
  }

  private MovedHook moved(String found) throws IOException {
    if (found.indexOf('\0') < 0 && HookText.hasOurs(found)) {
      HookFile.write(file, HookText.theirs(found));
    }
    return MovedHook.take(file);
  }

  /** With no agent to run them, the script has to hold or call its {@link HookFragments}. */
  void takeBackFragments() throws IOException {
    Optional<Path> primary =
        Files.exists(file, NOFOLLOW_LINKS) ? Optional.empty() : fragments.primary();
    if (primary.isPresent()) {
      Files.copy(primary.get(), file, StandardCopyOption.COPY_ATTRIBUTES);
      fragments.forget(primary.get());
    }
    String theirs = HookFile.read(file);
    String calls = fragments.linesBeside(theirs);
    boolean isShell = theirs.indexOf('\0') < 0 && HookText.isShell(theirs);
    if (!calls.isEmpty() || (primary.isPresent() && isShell)) {
      HookFile.write(
          file, HookText.atTheTop(isShell ? theirs : MovedHook.take(file).caller(), calls));
    }
  }
}
