package lustreguard.summary;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import lustreguard.record.Closure;
import lustreguard.record.OpenFile;

/** What the folder says of one job: its nodes' departures, and the files that it was writing. */
final class JobStory {
  private final JobId id;
  // Each with this job's files alone.
  private final Map<String, FileNotes.Note> notes = new HashMap<>();

  /**
   * The notes have each file's job, so they may know of one that no scheduler named, as of one that
   * had ended before its data was given up.
   */
  JobStory(JobId id, FileNotes all, List<Departure> departures) {
    this.id = id;
    for (Departure departure : departures) {
      if (departure.hadTrouble()
          || departure.scheduler().jobs().isEmpty()
          || !jobs(departure).isEmpty()) {
        all.of(departure).ifPresent(note -> notes.put(departure.key(), ownPart(note, departure)));
      }
    }
  }

  private FileNotes.Note ownPart(FileNotes.Note note, Departure departure) {
    List<Closure.Job> jobs = jobs(departure);
    List<OpenFile> named =
        note.files().stream().filter(file -> isNamed(file, jobs, departure)).toList();
    List<String> users =
        Stream.concat(jobs.stream().map(Closure.Job::user), named.stream().map(OpenFile::user))
            .distinct()
            .toList();
    Stream<OpenFile> perhaps =
        note.files().stream()
            .filter(file -> file.job().isEmpty() && !users.isEmpty())
            .filter(file -> file.uid() < 0 || users.contains(file.user()));
    return new FileNotes.Note(
        note.file(),
        Stream.concat(named.stream(), perhaps).toList(),
        note.cut(),
        note.gaps(),
        note.unread());
  }

  private boolean isNamed(OpenFile file, List<Closure.Job> jobs, Departure departure) {
    return !file.job().isEmpty()
        && (jobs.stream().anyMatch(job -> job.id().equals(file.job()))
            || id.matches(file.job(), departure.scheduler().name()));
  }

  List<Closure.Job> jobs(Departure departure) {
    return departure.scheduler().jobs().stream()
        .filter(job -> id.matches(job, departure.scheduler().name()))
        .toList();
  }

  boolean isAbout(HitJob hit) {
    return id.matches(hit.job(), hit.last().scheduler().name());
  }

  boolean isIn(Departure departure) {
    return !jobs(departure).isEmpty() || !files(departure).isEmpty();
  }

  /** With those that name no job and are its user's, or nobody's that is known. */
  List<OpenFile> files(Departure departure) {
    return note(departure).map(FileNotes.Note::files).orElse(List.of());
  }

  Optional<FileNotes.Note> note(Departure departure) {
    return Optional.ofNullable(notes.get(departure.key()));
  }

  /** The note of the files, if there is one that this user cannot read. */
  Optional<Damaged> unreadFiles(Departure departure) {
    return note(departure).flatMap(FileNotes.Note::unread);
  }
}
