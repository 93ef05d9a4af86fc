package lustreguard.cyclecloud;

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
 * Migrates the first stored form of a hook script, which kept other projects' text in a directory
 * beside it: a file for each time that somebody wrote or appended. One fragment can have the
 * script's place back. The rest run beside it.
 */
record HookFragments(Path script) {
  private Path directory() {
    return script.resolveSibling(script.getFileName() + ".d");
  }

  /** Those that the script's own text neither repeats nor calls, with their content. */
  private Map<Path, String> missingFrom(String theirs) throws IOException {
    Map<Path, String> fragments = new TreeMap<>();
    for (Path fragment : HookFile.list(directory())) {
      // Other names are those of a project that keeps such a directory itself.
      if (fragment.getFileName().toString().matches("[0-9a-f]{16}\\.sh")
          && Files.isRegularFile(fragment)) {
        String content = HookFile.read(fragment);
        if (!repeats(theirs, content) && !theirs.contains(HookText.bytes(fragment.toString()))) {
          fragments.put(fragment, content);
        }
      }
    }
    return fragments;
  }

  private static boolean repeats(String theirs, String fragment) {
    return ("\n" + theirs + "\n").contains("\n" + fragment.strip() + "\n");
  }

  /** The fragment that belongs in an empty script: the last that was written as a whole one. */
  Optional<Path> primary() throws IOException {
    Map<Path, String> fragments = missingFrom("");
    return fragments.entrySet().stream()
        .filter(fragment -> fragments.size() == 1 || fragment.getValue().startsWith("#!"))
        .map(Map.Entry::getKey)
        .max(Comparator.comparingLong(fragment -> fragment.toFile().lastModified()));
  }

  void forget(Path fragment) throws IOException {
    Files.delete(fragment);
    directory().toFile().delete();
  }

  List<List<String>> commandsBeside(String theirs) throws IOException {
    return missingFrom(theirs).entrySet().stream()
        .map(fragment -> commandFor(fragment.getKey(), fragment.getValue()))
        .toList();
  }

  /** The same commands as lines of a shell script. */
  String linesBeside(String theirs) throws IOException {
    return commandsBeside(theirs).stream()
        .map(command -> command.stream().map(HookText::word).collect(joining(" ", "", " || :\n")))
        .collect(joining());
  }

  /** A shell script keeps its old name in $0, by which it may find the files beside it. */
  private List<String> commandFor(Path fragment, String content) {
    if (content.indexOf('\0') >= 0 || !HookText.isShell(content)) {
      return List.of(fragment.toString());
    }
    String shell =
        content.startsWith("#!") ? content.split("\n", 2)[0].substring(2).strip() : "/bin/bash";
    return Stream.concat(
            Arrays.stream(shell.split("[ \t]+")),
            Stream.of("-c", ". " + Text.shellWord(fragment.toString()), script.toString()))
        .toList();
  }
}
