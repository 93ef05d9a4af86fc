package lustreguard.cyclecloud;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import lustreguard.linux.AtomicFile;
import lustreguard.linux.Subprocess;
import lustreguard.text.Text;

/**
 * The script to which each of jetpack's hooks hands over. It runs the hook again for the other
 * projects' part, and the {@code hook} command for the agent's. Being a shell script, it passes on
 * jetpack's environment, arguments and descriptors untouched, and needs no Java to do so.
 */
public final class HookRelay {
  /** Also the name of its process, by which other projects' hooks are told from jobs. */
  public static final String NAME = Subprocess.HOOK_RELAY;

  /** Set for other projects' commands, so that no script that they reach hands over again. */
  static final String NESTED = "LUSTRE_GUARD_IN_HOOK";

  /** Tells the command that its input ends when the other projects' part does. */
  static final String PIPED = "LUSTRE_GUARD_OTHERS_ON_INPUT";

  private static final String SCRIPT =
      """
      #!/bin/sh
      # Written by lustre-guard, whose line in jetpack's hooks calls it. Changes are undone.
      # Arguments: "TYPE [INTERPRETER [OPTION]]" SCRIPT [ARGUMENT...]
      set -f
      read_call() { type=$1 interpreter=${2:-}; shift; [ $# = 0 ] || shift; option=$*; }
      # shellcheck disable=SC2086 # The kernel passes the rest of a first line as one word.
      read_call $1
      case $2 in */*) script=$2 ;; *) script=./$2 ;; esac
      shift 2
      if [ -n "${%1$s:-}" ]; then
          exec ${interpreter:+"$interpreter"} ${option:+"$option"} "$script" "$@"
      elif [ -n "$interpreter" ]; then
          # As an interpreter, this process has the script's name and not its own.
          exec "$0" "$type" "$script" "$@"
      fi
      others() { %1$s=1 "$script" "$@"; }
      agent() { %3$s%2$s=1 exec %4$s hook "$type"; }
      case $type in
          Reboot | Redeploy)
              # Their failure puts the event off, and nobody is to be killed for it yet.
              others "$@" || exit
              agent </dev/null
              ;;
          *) { { others "$@" >&3 3>&-; echo $?; } | agent 3>&-; } 3>&1 ;;
      esac
      """;

  private final Path file;
  private final String script;

  public HookRelay(Path jetpackHome, Path launcher, Map<String, String> environment) {
    file = in(jetpackHome);
    String variables =
        new TreeMap<>(environment)
            .entrySet().stream()
                .map(
                    variable -> variable.getKey() + "=" + Text.shellWord(variable.getValue()) + " ")
                .collect(joining());
    script = SCRIPT.formatted(NESTED, PIPED, variables, Text.shellWord(launcher.toString()));
  }

  static Path in(Path jetpackHome) {
    return jetpackHome.resolve("scripts").resolve(NAME).toAbsolutePath();
  }

  void repair() throws IOException {
    if (!Files.isExecutable(file) || !HookFile.read(file).equals(HookText.bytes(script))) {
      Files.createDirectories(file.resolveSibling(""));
      // The settings may include the webhook's URL.
      AtomicFile.write(file, script, "rwx------");
    }
  }
}
