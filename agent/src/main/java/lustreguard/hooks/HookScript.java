package lustreguard.hooks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import lustreguard.linux.AtomicFile;
import lustreguard.text.Text;
import okio.ByteString;

/**
 * One of jetpack's hook scripts. It holds only the agent's lines; what other projects write there
 * is moved to a directory beside it, and run from there.
 */
public final class HookScript {
  /** Set for other projects' content, which may call a copy of the agent's script. */
  static final String NESTED = "LUSTRE_GUARD_IN_HOOK";

  private static final String MARK = " # lustre-guard";
  private static final String SHEBANG = "#!/bin/bash\n";
  // Long enough for whoever is writing to the file to finish.
  private static final Duration SETTLED = Duration.ofSeconds(1);

  private final String eventType;
  private final Path file;
  private final Path othersDirectory;

  public HookScript(Path jetpackHome, String eventType) {
    this.eventType = eventType;
    file = jetpackHome.resolve("scripts/on" + eventType + ".sh");
    othersDirectory = file.resolveSibling(file.getFileName() + ".d");
  }

  public static List<HookScript> both(Path jetpackHome) {
    return List.of(
        new HookScript(jetpackHome, "Preempt"), new HookScript(jetpackHome, "Terminate"));
  }

  public Path file() {
    return file;
  }

  /**
   * The script for a launcher and its environment. It ends in exec, so that no appended line's exit
   * status can pass for an approval; the command runs such lines itself.
   */
  public String render(Path launcher, Map<String, String> environment) {
    String command =
        new TreeMap<>(environment)
                .entrySet().stream()
                    .map(
                        variable ->
                            variable.getKey() + "=" + Text.shellWord(variable.getValue()) + " ")
                    .collect(joining())
            + "exec "
            + Text.shellWord(launcher.toString())
            + " hook "
            + eventType;
    return SHEBANG
        + "# Append your own commands, or overwrite this file: they move to "
        + othersDirectory.getFileName()
        + "/, and still run."
        + MARK
        + "\n"
        + "[ -n \"${"
        + NESTED
        + ":-}\" ] || "
        + command
        + MARK
        + "\n";
  }

  public boolean isInPlace() {
    try {
      return Files.isExecutable(file)
          && read(file).contains("exec ")
          && read(file).contains(MARK + "\n");
    } catch (IOException e) {
      return false;
    }
  }

  /**
   * Makes the file the given script, and says whether it had to. Nothing of others' is lost.
   *
   * @param now if given, a file that was written a moment ago is left alone
   */
  public boolean repair(String script, Optional<Instant> now) throws IOException {
    String found = read(file);
    if (found.equals(new String(script.getBytes(UTF_8), ISO_8859_1)) && Files.isExecutable(file)) {
      return false;
    }
    if (now.isPresent()
        && Files.exists(file)
        && Duration.between(Files.getLastModifiedTime(file).toInstant(), now.get())
                .abs()
                .compareTo(SETTLED)
            < 0) {
      return false;
    }
    Files.createDirectories(file.resolveSibling(""));
    adopt(othersPart(found));
    // The settings may include the webhook's URL.
    AtomicFile.write(file, script, "rwx------");
    return true;
  }

  private void adopt(String content) throws IOException {
    if (content.isEmpty()) {
      return;
    }
    Map<Path, String> saved = saved();
    Path piece = othersDirectory.resolve(nameFor(content));
    Files.createDirectories(othersDirectory);
    write(piece, content);
    for (Map.Entry<Path, String> earlier : saved.entrySet()) {
      if (!earlier.getKey().equals(piece) && includes(content, earlier.getValue())) {
        Files.delete(earlier.getKey());
      }
    }
  }

  /** The commands that run other projects' content, each piece once, moved yet or not. */
  public List<List<String>> othersCommands() throws IOException {
    // The script first: a repair saves a piece before it takes the piece out.
    String unmoved = othersPart(read(file));
    List<List<String>> commands = new ArrayList<>();
    if (!unmoved.isEmpty()) {
      commands.add(
          List.of(
              "/bin/bash", "-c", new String(unmoved.getBytes(ISO_8859_1), UTF_8), file.toString()));
    }
    saved()
        .forEach(
            (piece, content) -> {
              if (unmoved.isEmpty() || !includes(unmoved, content)) {
                commands.add(commandFor(piece, content));
              }
            });
    return commands;
  }

  /** A shell script keeps its old name in $0, by which it may find its neighbours. */
  private List<String> commandFor(Path piece, String content) {
    String interpreter =
        content.startsWith("#!")
            ? content.lines().findFirst().orElseThrow().substring(2).strip()
            : "/bin/bash";
    if (content.startsWith("\u007fELF")
        || !interpreter.matches("\\S*/(env +)?(ba|da)?sh( +-[a-z]+)?")) {
      return List.of(piece.toString());
    }
    return Stream.concat(
            Arrays.stream(interpreter.split(" +")),
            Stream.of("-c", ". " + Text.shellWord(piece.toString()), file.toString()))
        .toList();
  }

  /** Takes the agent's lines out, and gives the file back to the other projects. */
  public void remove() throws IOException {
    if (!read(file).contains(MARK + "\n") && saved().isEmpty()) {
      return;
    }
    adopt(othersPart(read(file)));
    Map<Path, String> saved = saved();
    if (saved.size() > 1) {
      write(
          file,
          SHEBANG
              + saved.entrySet().stream()
                  .map(
                      piece ->
                          commandFor(piece.getKey(), piece.getValue()).stream()
                              .map(Text::shellWord)
                              .collect(joining(" ", "", "\n")))
                  .collect(joining()));
      return;
    }
    if (saved.isEmpty()) {
      Files.delete(file);
    }
    for (Map.Entry<Path, String> only : saved.entrySet()) {
      write(file, only.getValue().startsWith("#!") ? only.getValue() : SHEBANG + only.getValue());
      Files.delete(only.getKey());
    }
    othersDirectory.toFile().delete();
  }

  private String othersPart(String content) {
    String rest = content;
    // A removal leaves lines that only call the saved pieces, which must not run twice.
    String ours =
        "(?m)^.*("
            + MARK
            + "\r?|"
            + Pattern.quote(othersDirectory + "/")
            + "[0-9a-f]{16}\\.sh'.*)$\n?";
    if (Pattern.compile(ours).matcher(content).find()) {
      rest = content.replaceAll(ours, "");
      rest = rest.startsWith(SHEBANG) ? rest.substring(SHEBANG.length()) : rest;
    }
    return rest.isBlank() ? "" : rest;
  }

  private static boolean includes(String content, String piece) {
    return ("\n" + content + "\n").contains("\n" + piece.strip() + "\n");
  }

  private Map<Path, String> saved() throws IOException {
    Map<Path, String> pieces = new TreeMap<>();
    for (File piece : requireNonNullElse(othersDirectory.toFile().listFiles(), new File[0])) {
      if (piece.getName().endsWith(".sh") && piece.isFile()) {
        pieces.put(piece.toPath(), read(piece.toPath()));
      }
    }
    return pieces;
  }

  private static String nameFor(String content) {
    return ByteString.of(content.getBytes(ISO_8859_1)).sha256().hex().substring(0, 16) + ".sh";
  }

  /** One character for each byte, so that any content is kept as it is. */
  private static String read(Path path) throws IOException {
    try {
      return new String(Files.readAllBytes(path), ISO_8859_1);
    } catch (NoSuchFileException e) {
      return "";
    }
  }

  private static void write(Path path, String content) throws IOException {
    AtomicFile.write(
        path, content.getBytes(ISO_8859_1), PosixFilePermissions.fromString("rwx------"));
  }
}
