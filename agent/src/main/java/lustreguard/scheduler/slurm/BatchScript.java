package lustreguard.scheduler.slurm;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds a job's --signal as sbatch does. No job record has it. */
final class BatchScript {
  private static final Pattern DIRECTIVE = Pattern.compile("#(?:SBATCH|SLURM)(.*)", Pattern.DOTALL);
  // getopt takes any start of a long option that no other shares.
  private static final Pattern SIGNAL =
      Pattern.compile("--si(?:g|gn|gna|gnal)?(?:=(.*))?", Pattern.DOTALL);
  private static final Pattern NEXT_COMPONENT = Pattern.compile("(?i)hetjob|packjob");
  private static final String WRAPPED = "# This script was created by sbatch --wrap.";
  private static final Set<String> NAME_OPTIONS = Set.of("-J", "--job-name");

  private BatchScript() {}

  /**
   * The value of the last --signal before the script's first command.
   *
   * @param component of a heterogeneous job, which inherits from those before it; otherwise 0
   */
  static Optional<String> signalIn(String script, int component) {
    List<String> words = new ArrayList<>();
    for (String line : script.split("\n", -1)) {
      Matcher directive = DIRECTIVE.matcher(line);
      if (directive.matches()) {
        addWords(directive.group(1), words);
      } else if (!line.isBlank() && !line.strip().startsWith("#")) {
        break;
      }
    }
    return signalAmong(words, NEXT_COMPONENT.asMatchPredicate(), component);
  }

  /**
   * The same on sbatch's command line. Slurm joins its words unquoted, so the script and its path
   * tell where sbatch's own end.
   */
  static Optional<String> signalOnCommandLine(
      String line, String script, String command, int component) {
    int wrapped = script.indexOf(WRAPPED);
    String own =
        wrapped < 0 ? line : line.replace(script.substring(wrapped + WRAPPED.length()).strip(), "");
    String path = command.split(" ", 2)[0];
    List<String> words = new ArrayList<>();
    for (String word : own.split("\\s+", -1)) {
      boolean isAName = !words.isEmpty() && NAME_OPTIONS.contains(words.get(words.size() - 1));
      if (!words.isEmpty() && !path.isEmpty() && !isAName && isSameFile(word, path)) {
        break;
      }
      words.add(word);
    }
    return signalAmong(words, ":"::equals, component);
  }

  private static boolean isSameFile(String word, String path) {
    return !word.startsWith("-")
        && word.substring(word.lastIndexOf('/') + 1)
            .equals(path.substring(path.lastIndexOf('/') + 1));
  }

  private static Optional<String> signalAmong(
      List<String> words, Predicate<String> isSeparator, int component) {
    Optional<String> value = Optional.empty();
    int passed = 0;
    for (int i = 0; i < words.size() && passed <= component; i++) {
      Matcher option = SIGNAL.matcher(words.get(i));
      if (isSeparator.test(words.get(i))) {
        passed++;
      } else if (option.matches()) {
        value =
            option.group(1) == null && i + 1 < words.size()
                ? Optional.of(words.get(i + 1))
                : Optional.ofNullable(option.group(1));
      }
    }
    return value;
  }

  private static void addWords(String line, List<String> words) {
    StringBuilder word = new StringBuilder();
    char quote = 0;
    for (int i = 0; i < line.length(); i++) {
      char next = line.charAt(i);
      if (next == '\\' && i + 1 < line.length()) {
        word.append(line.charAt(++i));
      } else if (quote != 0) {
        quote = next == quote ? 0 : quote;
        word.append(quote == 0 ? "" : next);
      } else if (next == '"' || next == '\'') {
        quote = next;
      } else if (next == '#') {
        break;
      } else if (Character.isWhitespace(next)) {
        endWord(word, words);
      } else {
        word.append(next);
      }
    }
    endWord(word, words);
  }

  private static void endWord(StringBuilder word, List<String> words) {
    if (!word.isEmpty()) {
      words.add(word.toString());
      word.setLength(0);
    }
  }
}
