package lustreguard.report;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import lustreguard.publish.Author;
import lustreguard.text.Failure;
import lustreguard.text.JsonCodec;
import lustreguard.text.Text;
import lustreguard.time.Clock;

/** One reading of a {@code report-dir}, in each of its forms. */
public final class Report {
  private final Summary summary;
  private final FileNotes files;
  private final Optional<OwnerFilter> owner;
  private final List<NodeExit> jobsUnknown;

  private Report(Question question, Folder folder, MissingNodes all) {
    files = new FileNotes(folder);
    owner = Optional.of(new OwnerFilter(question, files)).filter(any -> question.isAboutAnOwner());
    summary = Summary.of(question, all, folder, owner);
    jobsUnknown =
        all.exits().stream()
            .filter(
                one ->
                    !one.isRehearsal()
                        && !question.isTooEarly(one.lastPossible())
                        && !question.isTooLate(one.at()))
            .filter(one -> !one.fate().hasRecord() && !one.scheduler().closed() && one.hadTrouble())
            .sorted(Comparator.comparing(NodeExit::at).reversed())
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
        question,
        folder,
        MissingNodes.of(folder, question.now(), author -> author.isRunning(reader)));
  }

  public boolean isClean() {
    return summary.verdict() == Verdict.CLEAN;
  }

  public void printText(PrintWriter out) {
    Paragraphs text = new Paragraphs(out);
    owner.ifPresentOrElse(
        found -> new JobText(summary, found, jobsUnknown, text).print(),
        () ->
            new TextReport(
                    summary, Advice.on(summary), Saves.inWords(summary), Optional.of(files), text)
                .print());
  }

  public void printJson(PrintWriter out) throws IOException {
    // Written as it is made: as one string it would take more memory than the folder does.
    JsonGenerator json =
        JsonCodec.PRETTY.getStreamingFactory().createGenerator(out).useDefaultPrettyPrinter();
    JsonCodec.PRETTY.write(JsonReport.of(summary, owner), json);
    json.flush();
    out.println();
  }

  /** A page gets passed around, so it never has the paths of open files. */
  public void printPage(PrintWriter out) throws IOException {
    Page.print(summary, out);
  }

  /**
   * Prints the paths to distrust, and beside them whatever says that there may be more.
   *
   * @return whether every note that may have some could be read
   */
  public boolean printFiles(PrintWriter out, PrintWriter err, boolean endsWithNul) {
    Set<String> paths = new LinkedHashSet<>();
    boolean isWhole = owner.filter(found -> found.unsearched() > 0).isEmpty();
    for (NodeExit one : summary.hits()) {
      FileNotes.Note note =
          (owner.isPresent() ? owner.get().note(one) : files.of(one)).orElse(null);
      if (note != null) {
        note.files().forEach(file -> paths.add(file.path()));
        note.warnings().forEach(text -> err.println(Text.escape(one.name() + ": " + text)));
        isWhole &= note.unread().isEmpty() || (owner.isEmpty() && note.onlyOf().isPresent());
      } else if (one.mayHaveLostData()) {
        err.println(Text.escape(one.name() + " may have lost data, but no note names its files."));
      }
    }
    // On lines, a name with a line break in it must not pass for two.
    paths.forEach(path -> out.print(endsWithNul ? path + '\0' : Text.escape(path) + '\n'));
    if (!isClean()) {
      err.println(Text.escape(Headline.of(summary)));
    }
    return isWhole;
  }
}
