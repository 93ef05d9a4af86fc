package lustreguard.scheduler;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a job's #SBATCH lines as sbatch does. No Slurm command shows a job's --signal. */
final class BatchScript {
  private static final Pattern DIRECTIVE = Pattern.compile("#(?:SBATCH|SLURM)(.*)", Pattern.DOTALL);
  // getopt takes any start of a long option that no other shares.
  private static final Pattern SIGNAL =
      Pattern.compile("--si(?:g|gn|gna|gnal)?(?:=(.*))?", Pattern.DOTALL);

  private BatchScript() {}

  /** The value of the last --signal before the script's first command. */
  static Optional<String> signalIn(String script) {
    List<String> words = new ArrayList<>();
    for (String line : script.split("\n", -1)) {
      Matcher directive = DIRECTIVE.matcher(line);
      if (directive.matches()) {
        addWords(directive.group(1), words);
      } else if (!line.isBlank() && !line.strip().startsWith("#")) {
        break;
      }
    }
    Optional<String> value = Optional.empty();
    for (int i = 0; i < words.size(); i++) {
      Matcher option = SIGNAL.matcher(words.get(i));
      if (option.matches()) {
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
