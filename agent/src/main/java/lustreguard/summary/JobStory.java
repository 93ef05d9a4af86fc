package lustreguard.summary;

import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import lustreguard.record.Closure;
import lustreguard.record.OpenFile;
import lustreguard.report.FilesNote;

/** What the folder says of one job: its nodes' departures, and the files that it was writing. */
final class JobStory {
  private final JobId id;
  private final Map<String, List<OpenFile>> files = new HashMap<>();
  private final Map<String, Damaged> unread = new HashMap<>();

  /** The notes have each file's job, so they may know of one that no scheduler named. */
  JobStory(JobId id, Folder folder, List<Departure> departures) {
    this.id = id;
    for (Departure departure : departures) {
      Path note = folder.paths().get(departure.key());
      if (note != null && (departure.scheduler().jobs().isEmpty() || !jobs(departure).isEmpty())) {
        read(note, departure);
      }
    }
  }

  private void read(Path note, Departure departure) {
    List<Closure.Job> jobs = jobs(departure);
    Set<String> ids = jobs.stream().map(Closure.Job::id).collect(toSet());
    try {
      files.put(
          departure.key(),
          Parser.read(note, FilesNote.class, FilesNote::format).files().stream()
              .filter(
                  file ->
                      file.job().isEmpty()
                          ? jobs.stream().anyMatch(job -> job.user().equals(file.user()))
                          : ids.contains(file.job())
                              || id.matches(file.job(), departure.scheduler().name()))
              .toList());
    } catch (IOException e) {
      unread.put(departure.key(), new Damaged(note.toString(), Folder.reason(e)));
    }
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

  /** With those of its user's processes that named no job. */
  List<OpenFile> files(Departure departure) {
    return files.getOrDefault(departure.key(), List.of());
  }

  /** The note of the files, if there is one that this user cannot read. */
  Optional<Damaged> unreadFiles(Departure departure) {
    return Optional.ofNullable(unread.get(departure.key()));
  }
}
