package lustreguard.scheduler;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import lustreguard.linux.ProcessId;
import lustreguard.linux.Signal;
import lustreguard.text.Text;

/**
 * The signal that a Slurm job has asked for.
 *
 * @param batchOnly for the job's shell alone; otherwise it is for its steps, and not the shell
 */
public record Warning(boolean batchOnly, int signal) {
  public static final String VARIABLE = "LUSTRE_GUARD_SIGNAL";

  // By number, from 1. x86-64 and arm64 agree.
  private static final List<String> NAMES =
      List.of(
          ("HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT"
                  + " STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS")
              .split(" "));
  private static final int HIGHEST = 64;
  // No job can act on these, and scancel takes KILL for an order to cancel it.
  private static final Set<String> UNCATCHABLE = Set.of("KILL", "STOP");
  private static final Set<String> HARMLESS = Set.of("CHLD", "CONT", "URG", "WINCH");
  private static final Pattern FORM =
      Pattern.compile(
          "(?:R?(B(?!US\\b))?R?\\s*:?\\s*)(?:SIG)?(?:(\\d{1,2})|([A-Z]+[12]?))\\s*(?:@.*)?");

  /** From [{R|B}:]SIG[@time], in any case and with a name or a number, as sbatch takes it. */
  public static Optional<Warning> parse(String text) {
    Matcher form = FORM.matcher(Text.shorten(text.strip(), 64).toUpperCase(Locale.ROOT));
    if (!form.matches()) {
      return Optional.empty();
    }
    int number =
        form.group(2) == null ? NAMES.indexOf(form.group(3)) + 1 : Integer.parseInt(form.group(2));
    return Optional.of(new Warning(form.group(1) != null, number))
        .filter(found -> number >= 1 && number <= HIGHEST && !UNCATCHABLE.contains(found.name()));
  }

  private String name() {
    return signal <= NAMES.size() ? NAMES.get(signal - 1) : Integer.toString(signal);
  }

  public boolean isSigterm() {
    return signal == Signal.SIGTERM.number;
  }

  /** Whether a process that does not catch it goes on running. */
  public boolean isHarmless() {
    return HARMLESS.contains(name());
  }

  /** The processes on this node that it is for. */
  public List<ProcessId> targetsAmong(List<JobStep> steps) {
    return steps.stream()
        .filter(step -> step.kind() == (batchOnly ? JobStep.Kind.SCRIPT : JobStep.Kind.RANKS))
        .flatMap(step -> (batchOnly ? step.tasks() : step.reached()).stream())
        .toList();
  }

  @Override
  public String toString() {
    return (batchOnly ? "B:" : "") + name();
  }
}
