package lustreguard.linux;

import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

/** Tells a shell that waits for a person from one that runs a script. */
final class Shells {
  private static final Set<String> OPTIONS_WITH_A_VALUE =
      Set.of("--rcfile", "--init-file", "-o", "+o", "-O", "+O");

  private Shells() {}

  static boolean isInteractive(Fd process, ProcessStat stat) throws IOException {
    // A subshell has the arguments of the shell that forked it, and traps of its own.
    if (ProgramKind.of(stat.command()) != ProgramKind.SHELL || stat.isFork()) {
      return false;
    }
    Iterator<String> arguments = List.of(process.head("cmdline", 4096).split("\0")).iterator();
    boolean wasAskedTo = false;
    for (boolean isName = true; arguments.hasNext(); isName = false) {
      String argument = arguments.next();
      if (OPTIONS_WITH_A_VALUE.contains(argument) && arguments.hasNext()) {
        arguments.next();
      } else if (!isName && !argument.startsWith("-") && !argument.startsWith("+")) {
        // A script, or the command of -c.
        return false;
      }
      wasAskedTo |= !isName && argument.matches("-[a-zA-Z]*i[a-zA-Z]*|--interactive");
    }
    return wasAskedTo || (stat.hasTerminal() && readsTerminal(process));
  }

  private static boolean readsTerminal(Fd process) {
    try {
      return process.readlink("fd/0").matches("/dev/(pts/|tty|console).*");
    } catch (Errno closed) {
      return false;
    }
  }
}
