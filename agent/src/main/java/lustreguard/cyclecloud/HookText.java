package lustreguard.cyclecloud;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import lustreguard.text.Text;

/**
 * Puts the call of the {@link HookRelay} into another project's script, and takes it out again.
 * Their text stays in the file that jetpack runs, since nothing else gives every language its own
 * path and lets later edits find their lines. A text has one character for each byte.
 */
final class HookText {
  static final String MARK = " # lustre-guard\n";
  static final String BASH = "#!/bin/bash\n";

  private static final String LENT_FIRST_LINE =
      BASH + "# The first line is not the script's" + MARK;
  private static final Pattern MARKED_LINE = Pattern.compile("(?dm)^.* # lustre-guard\r?$\n?");
  private static final Pattern RELAY_AS_INTERPRETER =
      Pattern.compile("\\A#!\\S*/" + Pattern.quote(HookRelay.NAME) + " \\w+ ");
  private static final Pattern SHELL =
      Pattern.compile(
          "#![ \t]*(/usr)?/bin/(env[ \t]+(ba|da)?sh|(ba|da)?sh([ \t]+-[euvx]*)?)[ \t]*(\n|\\z)");
  private static final Pattern COMMAND = Pattern.compile("(?dm)^[ \t\r]*[^#\\s]");
  // Linux before 5.1 reads no more of a first line.
  private static final int LONGEST_FIRST_LINE = 127;

  private HookText() {}

  /** Their script, calling the relay before all else. Empty if it has no room for the call. */
  static Optional<String> withRelay(String theirs, Path relay, String eventType) {
    if (theirs.indexOf('\0') >= 0) {
      return Optional.empty();
    }
    if (isShell(theirs)) {
      // A line, not the interpreter: jetpack may hand the file to a shell, which ignores that.
      String call =
          "[ -n \"${%s:-}\" ] || [ ! -e %s ] || exec %<s %s \"${BASH_SOURCE:-$0}\" \"$@\""
              .formatted(HookRelay.NESTED, word(relay), eventType);
      return Optional.of(
          theirs.isEmpty() || theirs.startsWith("#!")
              ? atTheTop(theirs, call + MARK)
              : LENT_FIRST_LINE + call + MARK + theirs);
    }
    String path = bytes(relay.toString());
    String text = "#!" + path + " " + eventType + " " + theirs.substring(2);
    return Optional.of(text)
        .filter(fits -> path.matches("/\\S*") && (text + "\n").indexOf('\n') <= LONGEST_FIRST_LINE);
  }

  /** What the file would hold had the agent never come. Empty if there would be no file. */
  static String theirs(String text) {
    Matcher interpreter = RELAY_AS_INTERPRETER.matcher(text);
    if (interpreter.find()) {
      return "#!" + text.substring(interpreter.end());
    }
    if (!hasOurs(text)) {
      return text;
    }
    String rest = MARKED_LINE.matcher(text).replaceAll("");
    if (rest.startsWith(BASH)) {
      // What was appended to a script that was the agent's alone may bring its own interpreter.
      String below = rest.substring(BASH.length());
      if (text.contains(LENT_FIRST_LINE.substring(BASH.length())) || below.startsWith("#!")) {
        return below;
      }
      return below.isBlank() ? "" : rest;
    }
    return rest;
  }

  static boolean hasOurs(String text) {
    return RELAY_AS_INTERPRETER.matcher(text).find() || MARKED_LINE.matcher(text).find();
  }

  /** Whether running it could do anything. */
  static boolean hasCommands(String script) {
    return COMMAND.matcher(script).find();
  }

  /** One with no interpreter is, as CycleCloud Workspace for Slurm's shows. */
  static boolean isShell(String script) {
    return !script.startsWith("#!") || SHELL.matcher(script).lookingAt();
  }

  /** A shell script with those lines before its own, which may end in an exit. */
  static String atTheTop(String script, String lines) {
    if (!script.startsWith("#!")) {
      return BASH + lines + script;
    }
    String[] parts = script.split("\n", 2);
    return parts[0] + "\n" + lines + (parts.length > 1 ? parts[1] : "");
  }

  static String word(Object text) {
    return bytes(Text.shellWord(text.toString()));
  }

  static String bytes(String text) {
    return new String(text.getBytes(UTF_8), ISO_8859_1);
  }
}
