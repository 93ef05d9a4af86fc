package lustreguard.hooks;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import lustreguard.text.Text;

/**
 * What 1.0.0 moved out of a hook script, into a directory beside it: a file for each time that
 * somebody wrote or appended. One piece can have the script's place back. The rest run beside it.
 */
record Pieces(Path script) {
  private Path directory() {
    return script.resolveSibling(script.getFileName() + ".d");
  }

  /** Those that the script's own text neither repeats nor calls, with their content. */
  private Map<Path, String> missingFrom(String theirs) throws IOException {
    Map<Path, String> pieces = new TreeMap<>();
    for (Path piece : HookFile.list(directory())) {
      // Other names are those of a project that keeps such a directory itself.
      if (piece.getFileName().toString().matches("[0-9a-f]{16}\\.sh")
          && Files.isRegularFile(piece)) {
        String content = HookFile.read(piece);
        if (!repeats(theirs, content) && !theirs.contains(HookText.bytes(piece.toString()))) {
          pieces.put(piece, content);
        }
      }
    }
    return pieces;
  }

  private static boolean repeats(String theirs, String piece) {
    return ("\n" + theirs + "\n").contains("\n" + piece.strip() + "\n");
  }

  /** The piece that belongs in an empty script: the last that was written as a whole one. */
  Optional<Path> heir() throws IOException {
    Map<Path, String> pieces = missingFrom("");
    return pieces.entrySet().stream()
        .filter(piece -> pieces.size() == 1 || piece.getValue().startsWith("#!"))
        .map(Map.Entry::getKey)
        .max(Comparator.comparingLong(piece -> piece.toFile().lastModified()));
  }

  void forget(Path piece) throws IOException {
    Files.delete(piece);
    directory().toFile().delete();
  }

  List<List<String>> commandsBeside(String theirs) throws IOException {
    return missingFrom(theirs).entrySet().stream()
        .map(piece -> commandFor(piece.getKey(), piece.getValue()))
        .toList();
  }

  /** The same commands as lines of a shell script. */
  String linesBeside(String theirs) throws IOException {
    return commandsBeside(theirs).stream()
        .map(command -> command.stream().map(HookText::word).collect(joining(" ", "", " || :\n")))
        .collect(joining());
  }

  /** A shell script keeps its old name in $0, by which it may find its neighbours. */
  private List<String> commandFor(Path piece, String content) {
    if (content.indexOf('\0') >= 0 || !HookText.isShell(content)) {
      return List.of(piece.toString());
    }
    String shell =
        content.startsWith("#!") ? content.split("\n", 2)[0].substring(2).strip() : "/bin/bash";
    return Stream.concat(
            Arrays.stream(shell.split("[ \t]+")),
            Stream.of("-c", ". " + Text.shellWord(piece.toString()), script.toString()))
        .toList();
  }
}
