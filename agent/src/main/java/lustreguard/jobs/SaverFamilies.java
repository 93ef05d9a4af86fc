package lustreguard.jobs;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import lustreguard.linux.Ancestry;
import lustreguard.linux.Disposition;
import lustreguard.linux.ProcessId;
import lustreguard.linux.RelatedProcess;
import lustreguard.time.GracePeriod;
import lustreguard.time.Moment;

/** Which processes each save depends on, and when they last wrote, as the last survey showed. */
final class SaverFamilies {
  private final SignalledProcesses signalled;
  // By a descendant, or an ancestor that would take them along, the savers that it serves.
  private final Map<ProcessId, List<SignalledProcess>> helpers = new HashMap<>();
  // What a saver has started since its signal, with that saver. It may finish the save alone.
  private Map<ProcessId, SignalledProcess> offspring = new HashMap<>();
  private final Map<SignalledProcess, Moment> lastWriteOfOffspring = new HashMap<>();
  private final Map<String, Moment> lastWriteOfGroup = new HashMap<>();
  private Map<ProcessId, Long> written = new HashMap<>();

  SaverFamilies(SignalledProcesses signalled) {
    this.signalled = signalled;
  }

  void update(List<RelatedProcess> relatives, Moment now) {
    Map<Integer, RelatedProcess> byPid = new HashMap<>();
    relatives.forEach(relative -> byPid.put(relative.id().pid(), relative));
    Map<Integer, SignalledProcess> bySession = saversBySession();
    Map<ProcessId, SignalledProcess> stillOffspring = new HashMap<>();
    Map<ProcessId, Long> writtenNow = new HashMap<>();
    helpers.clear();
    for (RelatedProcess relative : relatives) {
      List<RelatedProcess> line = Ancestry.of(relative, child -> byPid.get(child.parentPid()));
      boolean hasWritten = hasWritten(relative);
      writtenNow.put(
          relative.id(), Math.max(relative.written(), written.getOrDefault(relative.id(), 0L)));
      List<SignalledProcess> savers =
          line.stream()
              .flatMap(it -> signalled.find(it.id()).stream())
              .filter(SignalledProcess::isSaving)
              .toList();
      for (SignalledProcess saver : savers) {
        if (saver.id.equals(relative.id())) {
          keepAncestorsThatItNeeds(saver, line);
        } else {
          serves(relative, saver);
        }
      }
      Optional<SignalledProcess> starter =
          wasTerminated(relative)
              ? Optional.empty()
              : savers.stream().findFirst().or(() -> starterOf(line, bySession));
      starter.ifPresent(saver -> stillOffspring.put(relative.id(), saver));
      if (hasWritten) {
        Stream.concat(savers.stream(), starter.stream())
            .forEach(saver -> lastWriteOfGroup.put(saver.group(), now));
        starter.ifPresent(saver -> lastWriteOfOffspring.put(saver, now));
      }
    }
    offspring = stillOffspring;
    written = writtenNow;
  }

  /** What a signalled process had written by the first survey may be from before the signal. */
  private boolean hasWritten(RelatedProcess relative) {
    long before =
        written.getOrDefault(relative.id(), wasTerminated(relative) ? relative.written() : 0);
    return relative.waitsForWrite() || relative.written() > before;
  }

  private boolean wasTerminated(RelatedProcess relative) {
    return signalled.find(relative.id()).filter(it -> it.askedAt != null).isPresent();
  }

  private void serves(RelatedProcess helper, SignalledProcess saver) {
    helpers.computeIfAbsent(helper.id(), unused -> new ArrayList<>()).add(saver);
  }

  /** A scheduler ends a job's step when the task that it started has died. */
  private void keepAncestorsThatItNeeds(SignalledProcess saver, List<RelatedProcess> line) {
    for (RelatedProcess ancestor : line.subList(1, line.size())) {
      boolean isOfItsJob =
          !saver.job.isEmpty()
              && signalled.find(ancestor.id()).filter(it -> it.job.equals(saver.job)).isPresent();
      if (isOfItsJob || ancestor.takesOthersAlong()) {
        serves(ancestor, saver);
      }
    }
  }

  /** The saver that left it behind: it was seen below one, or is an orphan in its session. */
  private Optional<SignalledProcess> starterOf(
      List<RelatedProcess> line, Map<Integer, SignalledProcess> bySession) {
    for (int i = 0; i < line.size() && !wasTerminated(line.get(i)); i++) {
      RelatedProcess process = line.get(i);
      boolean isOrphan =
          process.id().pid() != process.session()
              && (i + 1 == line.size() || line.get(i + 1).session() != process.session());
      SignalledProcess saver =
          offspring.getOrDefault(process.id(), isOrphan ? bySession.get(process.session()) : null);
      if (saver != null && process.id().startTicks() >= saver.id.startTicks()) {
        return Optional.of(saver);
      }
    }
    return Optional.empty();
  }

  private Map<Integer, SignalledProcess> saversBySession() {
    Map<Integer, SignalledProcess> savers = new HashMap<>();
    for (SignalledProcess process : signalled.all()) {
      if (process.askedAt != null
          && process.disposition == Disposition.HANDLED
          && process.session != 0) {
        savers.put(process.session, process);
      }
    }
    return savers;
  }

  Set<Integer> sessions() {
    return saversBySession().keySet();
  }

  Set<ProcessId> offspring() {
    return offspring.keySet();
  }

  /** The savers whose work would fail without it. */
  List<SignalledProcess> servedBy(ProcessId id, Moment now) {
    SignalledProcess starter = offspring.get(id);
    return Stream.concat(
            helpers.getOrDefault(id, List.of()).stream().filter(SignalledProcess::isSaving),
            Stream.ofNullable(starter).filter(saver -> isOffspringWriting(saver, now)))
        .toList();
  }

  private boolean isOffspringWriting(SignalledProcess saver, Moment now) {
    Moment last = lastWriteOfOffspring.get(saver);
    return last != null && now.isBefore(last.plus(GracePeriod.LONGEST_PAUSE));
  }

  /** The savers whose offspring is still writing. */
  Stream<SignalledProcess> withWritingOffspring(Moment now) {
    return offspring.values().stream().filter(saver -> isOffspringWriting(saver, now));
  }

  Optional<Moment> lastWriteOf(SignalledProcess saver) {
    return Optional.ofNullable(lastWriteOfGroup.get(saver.group()));
  }
}
