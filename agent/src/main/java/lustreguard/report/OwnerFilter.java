package lustreguard.report;

import static java.util.stream.Collectors.toSet;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import lustreguard.record.OpenFile;
import lustreguard.record.SchedulerReport;

/**
 * Picks what concerns the job or the user that was asked about, out of the nodes that went and
 * their files.
 */
final class OwnerFilter {
  private final Optional<JobId> id;
  private final Optional<String> user;
  private final FileNotes all;
  // Each with the owner's files alone.
  private final Map<String, FileNotes.Note> notes = new HashMap<>();
  private int unsearched;

  OwnerFilter(Question question, FileNotes all) {
    id = question.job().map(JobId::new);
    user = question.user();
    this.all = all;
  }

  /** Empty if it does not concern them. */
  Optional<NodeExit> narrow(NodeExit exit) {
    List<SchedulerReport.Job> listed = exit.scheduler().jobs();
    List<SchedulerReport.Job> jobs =
        listed.stream()
            .filter(job -> isUser(job.user()) && id.map(it -> it.matches(job)).orElse(true))
            .toList();
    // A record does not say which job a process was in, but it gives each job a fate of its own.
    Signalled processes = id.isEmpty() ? exit.processes().of(this::isUser) : Signalled.NONE;
    boolean isNamed = !jobs.isEmpty() || !processes.users().isEmpty();
    // A note may know of a job that no scheduler named, such as one that had ended.
    Optional<FileNotes.Note> note =
        isNamed || exit.mayHaveLostData() || listed.isEmpty()
            ? all.of(exit).map(whole -> ownPart(whole, jobs))
            : Optional.empty();
    if (!isNamed && note.filter(own -> !own.files().isEmpty()).isEmpty()) {
      unsearched +=
          exit.mayHaveLostData() && note.flatMap(FileNotes.Note::unread).isPresent() ? 1 : 0;
      return Optional.empty();
    }
    note.ifPresent(own -> notes.put(exit.key(), own));
    return Optional.of(exit.narrowed(jobs, processes));
  }

  private boolean isUser(String name) {
    return user.map(name::equalsIgnoreCase).orElse(true);
  }

  /** With those that name no job and are its user's, or nobody's that is known. */
  private FileNotes.Note ownPart(FileNotes.Note note, List<SchedulerReport.Job> jobs) {
    List<OpenFile> named = note.files().stream().filter(file -> isNamed(file, jobs)).toList();
    Set<String> users =
        Stream.concat(
                jobs.stream().map(SchedulerReport.Job::user), named.stream().map(OpenFile::user))
            .collect(toSet());
    Stream<OpenFile> perhaps =
        note.files().stream()
            .filter(file -> file.job().isEmpty() && !users.isEmpty() && !isNamed(file, jobs))
            .filter(file -> file.uid() < 0 || users.contains(file.user()));
    return note.narrowed(
        Stream.concat(named.stream(), perhaps).toList(), user.map(Set::of).orElse(users));
  }

  private boolean isNamed(OpenFile file, List<SchedulerReport.Job> jobs) {
    return isUser(file.user())
        && (id.isEmpty()
            || id.get().matches(file.job())
            || jobs.stream().anyMatch(job -> job.id().equals(file.job())));
  }

  /** For a node that it has kept. */
  Optional<FileNotes.Note> note(NodeExit exit) {
    return Optional.ofNullable(notes.get(exit.key()));
  }

  /** How many nodes that may have lost data have a note that this reader could not search. */
  int unsearched() {
    return unsearched;
  }
}
