package lustreguard.record;

import static java.util.Comparator.comparingInt;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import lustreguard.text.Text;

/**
 * The files that a release may have left incomplete, as far as they are known.
 *
 * @param cut there were more than fit
 * @param gaps why others may be missing, in words that name no job's file
 * @param resumed an earlier agent began the release, and may have noted files that this one lacks
 */
public record FileList(List<OpenFile> files, boolean cut, List<String> gaps, boolean resumed) {
  public static final FileList EMPTY = new FileList(List.of(), false, List.of(), false);
  public static final int MOST_FILES = 10_000;

  // JSON can take six bytes for a character, and a note of over 16 MiB is not read.
  private static final int MOST_CHARACTERS = 2_000_000;

  private record Ranked(OpenFile file, int rank) {}

  /** Has each path once. Jobs take turns, so that one cannot crowd out another's files. */
  public static FileList bounded(
      List<OpenFile> all, boolean cut, List<String> gaps, boolean resumed) {
    Map<String, Integer> counts = new HashMap<>();
    Map<String, Ranked> byPath = new LinkedHashMap<>();
    for (OpenFile file : all) {
      byPath.computeIfAbsent(
          file.path(),
          unused -> new Ranked(file, counts.merge(file.uid() + " " + file.job(), 1, Integer::sum)));
    }
    List<Ranked> inTurn = new ArrayList<>(byPath.values());
    inTurn.sort(comparingInt(Ranked::rank));
    long characters = 0;
    int fitting = 0;
    for (Ranked each : inTurn) {
      OpenFile file = each.file();
      characters += file.path().length() + file.user().length() + file.job().length();
      if (++fitting > MOST_FILES || characters > MOST_CHARACTERS) {
        byPath.remove(file.path());
      }
    }
    return new FileList(
        byPath.values().stream().map(Ranked::file).toList(),
        cut || byPath.size() < inTurn.size(),
        gaps.stream().distinct().toList(),
        resumed);
  }

  /** With what an earlier agent noted of the same release. */
  public FileList after(List<OpenFile> earlier, boolean wasCut) {
    return bounded(
        Stream.concat(files.stream(), earlier.stream()).toList(), cut || wasCut, gaps, resumed);
  }

  /** Whether there is nothing to note. */
  public boolean isEmpty() {
    return files.isEmpty() && !cut && gaps.isEmpty();
  }

  /** For the journal. Of a loss, it never says that no file was hit. */
  public String describe() {
    return (files.isEmpty()
            ? "the files that may be incomplete are not known"
            : Text.count(files.size(), "file") + " may be incomplete; report-dir has the paths")
        + (cut ? "; the list is cut, since there are more than it can hold" : "")
        + (gaps.isEmpty() ? "" : "; the list may be incomplete: " + String.join("; ", gaps));
  }
}
