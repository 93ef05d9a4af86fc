package lustreguard.summary;

import static java.util.Comparator.comparing;

import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import lustreguard.report.Author;
import lustreguard.text.Failure;
import lustreguard.text.JsonCodec;
import lustreguard.time.Clock;

/** One reading of a {@code report-dir}, in each of its forms. */
public final class Report {
  private final Summary summary;
  private final FileNotes files;
  private final Optional<JobStory> story;
  private final List<Departure> jobsUnknown;

  private Report(Question question, Folder folder, RollCall all) {
    files = new FileNotes(folder);
    story = question.job().map(id -> new JobStory(new JobId(id), files, all.departures()));
    summary = Summary.of(question, all, folder.damaged(), story);
    jobsUnknown =
        all.departures().stream()
            .filter(one -> !one.isRehearsal() && question.includes(one.end()))
            .filter(one -> !one.fate().hasRecord() && !one.scheduler().closed())
            .sorted(comparing(Departure::at).reversed())
            .toList();
  }

  /** Fails with status 2 if the folder itself cannot be read. */
  public static Report read(Question question, Clock clock) {
    Folder folder;
    try {
      folder = Folder.read(question.directory(), clock);
    } catch (IOException e) {
      throw Failure.usage(
          "cannot read "
              + question.directory()
              + ": "
              + Folder.reason(e)
              + "; give the nodes' report-dir");
    }
    Author reader = Author.self();
    return new Report(
        question, folder, RollCall.of(folder, question.now(), author -> author.isRunning(reader)));
  }

  public boolean isClean() {
    return summary.isClean();
  }

  public void printText(PrintWriter out) {
    Paragraphs text = new Paragraphs(out);
    story.ifPresentOrElse(
        found -> new JobText(summary, found, jobsUnknown, text).print(),
        () -> new TextReport(summary, Optional.of(files), text).print());
  }

  public void printJson(PrintWriter out) throws IOException {
    out.println(JsonCodec.PRETTY.asString(JsonReport.of(summary, story)));
  }

  /** A page gets passed around, so it never has the paths of open files. */
  public void printPage(PrintWriter out) throws IOException {
    Page.print(summary, out);
  }
}
