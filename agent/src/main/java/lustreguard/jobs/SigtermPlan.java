package lustreguard.jobs;

import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import lustreguard.linux.Ancestry;
import lustreguard.linux.Disposition;
import lustreguard.linux.Pipes;
import lustreguard.linux.ProcessId;
import lustreguard.linux.ProgramKind;
import lustreguard.linux.SignalTarget;

/**
 * Decides which of a job's processes get SIGTERM now, so that the signal starts their save and
 * breaks none. It is made anew whenever savers have ended.
 */
final class SigtermPlan {
  /** What to do with one process. */
  enum Choice {
    NOW,
    /** Paused for a moment, so that the SIGTERM which its parent may pass on merges with this. */
    NOW_PAUSED,
    LATER,
    /** A script, which would go on to its next command when its program has saved. */
    LATER_PAUSED,
    /** Never. It ends by itself after the savers, who need it until then. */
    SERVES,
    NEVER
  }

  /**
   * One process that is still there.
   *
   * @param isRank a launcher has started it through the scheduler, in a step of its own
   * @param isReached the scheduler alone would send it SIGTERM
   * @param isSheltered the scheduler does not see its step's tasks exit, and so kills nothing
   * @param isNew it began after the job's first signal, and may be doing the save
   */
  record Member(
      ProcessId id,
      SignalTarget target,
      Pipes pipes,
      boolean isRank,
      boolean isReached,
      boolean isSheltered,
      boolean isNew) {
    boolean is(ProgramKind kind) {
      return target.kind() == kind;
    }

    boolean isSaver() {
      return target.disposition() == Disposition.HANDLED && !is(ProgramKind.LAUNCHER);
    }

    /** It decides for itself what its children are told. */
    boolean isSavingProgram() {
      return isSaver() && !is(ProgramKind.SHELL);
    }
  }

  private final boolean isJob;
  private final Predicate<ProcessId> hadSigterm;
  private final Map<Integer, Member> byPid = new HashMap<>();
  private final Set<ProcessId> aboveAny = new HashSet<>();
  private final Set<ProcessId> aboveASaver = new HashSet<>();
  private final Set<ProcessId> readers = new HashSet<>();
  private final Set<String> inputsOfPrograms = new HashSet<>();
  private final boolean hasSavers;
  private final boolean hasSavingPrograms;

  /** Holders that are in no job count as working together only if they are related. */
  SigtermPlan(List<Member> members, boolean isJob, Predicate<ProcessId> hadSigterm) {
    this.isJob = isJob;
    this.hadSigterm = hadSigterm;
    members.forEach(member -> byPid.put(member.id().pid(), member));
    List<Member> savers = members.stream().filter(Member::isSaver).toList();
    hasSavers = !savers.isEmpty();
    hasSavingPrograms = savers.stream().anyMatch(Member::isSavingProgram);
    members.forEach(member -> parentOf(member).ifPresent(parent -> aboveAny.add(parent.id())));
    savers.forEach(this::markAncestors);
    if (savers.stream().anyMatch(Member::isRank)) {
      // The ranks of srun are not its descendants.
      members.stream().filter(it -> it.is(ProgramKind.LAUNCHER)).forEach(this::markAncestors);
    }
    savers.stream()
        .filter(Member::isSavingProgram)
        .forEach(it -> inputsOfPrograms.add(it.pipes().input()));
    findReaders(members, savers);
  }

  private Optional<Member> parentOf(Member member) {
    return Optional.ofNullable(byPid.get(member.target().parentPid()));
  }

  private List<Member> lineOf(Member member) {
    return Ancestry.of(member, child -> parentOf(child).orElse(null));
  }

  private void markAncestors(Member member) {
    List<Member> line = lineOf(member);
    line.subList(1, line.size()).forEach(ancestor -> aboveASaver.add(ancestor.id()));
  }

  /** Those that read what a saver writes, directly or through one another. */
  private void findReaders(List<Member> members, List<Member> savers) {
    Map<String, List<Member>> byInput =
        members.stream()
            // One that has only inherited its parent's input may never read it.
            .filter(
                it ->
                    parentOf(it)
                        .filter(up -> up.pipes().input().equals(it.pipes().input()))
                        .isEmpty())
            .collect(groupingBy(member -> member.pipes().input()));
    Deque<Member> writers = new ArrayDeque<>(savers);
    while (!writers.isEmpty()) {
      for (String pipe : writers.remove().pipes().others()) {
        for (Member reader : byInput.getOrDefault(pipe, List.of())) {
          if (readers.add(reader.id())) {
            writers.add(reader);
          }
        }
      }
    }
  }

  Choice choose(Member member) {
    if (member.is(ProgramKind.LAUNCHER)) {
      return forLauncher(member);
    }
    if (!hasSavers) {
      return Choice.NOW;
    }
    List<Member> line = lineOf(member);
    if (member.isSaver()) {
      return forSaver(member, line);
    }
    if (readers.contains(member.id()) && !aboveASaver.contains(member.id())) {
      return Choice.SERVES;
    }
    return member.target().disposition() == Disposition.DEFAULT
        ? forMortal(member, line)
        : Choice.NOW;
  }

  /** Outside a job, one whose ranks are all elsewhere is their only way to hear of it. */
  private Choice forLauncher(Member launcher) {
    if (isJob ? hasSavers : aboveASaver.contains(launcher.id())) {
      return Choice.SERVES;
    }
    return isJob || aboveAny.contains(launcher.id()) ? Choice.NEVER : Choice.NOW;
  }

  /** A saver above it may pass its own SIGTERM on, and a second can cut a save short. */
  private Choice forSaver(Member saver, List<Member> line) {
    List<Member> own = upToALauncher(line);
    Optional<Member> above = own.stream().skip(1).filter(Member::isSaver).findFirst();
    if (!isJob || above.isEmpty()) {
      return Choice.NOW;
    }
    boolean isUnderAProgram = own.stream().skip(1).anyMatch(Member::isSavingProgram);
    if (isUnderAProgram && !saver.isReached()) {
      // A forked worker has its parent's handler, and has never been meant to run it.
      return Choice.LATER;
    }
    boolean mayPassItOn = isUnderAProgram || childOf(above.get(), line).target().ignoresKeyboard();
    if (!mayPassItOn) {
      return Choice.NOW;
    }
    if (saver.isSheltered() && !hadSigterm.test(above.get().id())) {
      return Choice.NOW_PAUSED;
    }
    return saver.isReached() || !isInBackgroundOf(above.get(), line) ? Choice.NOW : Choice.LATER;
  }

  /** For one that would merely die. */
  private Choice forMortal(Member member, List<Member> line) {
    if (upToALauncher(line).stream().anyMatch(Member::isSavingProgram)
        || member.pipes().others().stream().anyMatch(inputsOfPrograms::contains)) {
      return Choice.LATER;
    }
    boolean isRank = member.isRank() || upToALauncher(line).size() < line.size();
    Optional<Member> script = line.stream().filter(Member::isSaver).findFirst();
    if (aboveASaver.contains(member.id())) {
      boolean isWatched = (isRank && !member.isRank()) || script.isPresent();
      if (member.is(ProgramKind.SHELL) && isJob) {
        return isWatched || !member.isSheltered() ? Choice.LATER_PAUSED : Choice.NOW;
      }
      return isJob || isWatched ? Choice.LATER : Choice.NOW;
    }
    if (member.isNew() || (isRank && hasSavingPrograms && (isJob || hasSavingLauncher(line)))) {
      return Choice.LATER;
    }
    if (script.isPresent()) {
      // A script runs no trap until the program that it waits for has ended.
      return member.isReached() || !isInBackgroundOf(script.get(), line)
          ? Choice.NOW
          : Choice.LATER;
    }
    return isJob && !isRank ? Choice.LATER : Choice.NOW;
  }

  private boolean hasSavingLauncher(List<Member> line) {
    return line.stream()
        .anyMatch(it -> it.is(ProgramKind.LAUNCHER) && aboveASaver.contains(it.id()));
  }

  /** A launcher's ranks hear nothing of what is above it. */
  private static List<Member> upToALauncher(List<Member> line) {
    return line.stream().takeWhile(member -> !member.is(ProgramKind.LAUNCHER)).toList();
  }

  private static Member childOf(Member ancestor, List<Member> line) {
    return line.get(line.indexOf(ancestor) - 1);
  }

  /** False too where it cannot be told, since the script was started that way itself. */
  private static boolean isInBackgroundOf(Member script, List<Member> line) {
    return childOf(script, line).target().ignoresKeyboard() && !script.target().ignoresKeyboard();
  }
}
