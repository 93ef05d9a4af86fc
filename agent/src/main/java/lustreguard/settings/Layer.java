package lustreguard.settings;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import lustreguard.text.Text;

/** What one source says, such as the flags or a file, and everything that is wrong with it. */
public final class Layer {
  /**
   * One usable value.
   *
   * @param place where it was written, for a message: "FILE:LINE: key" or "--key"
   */
  record Entry(String value, String place) {}

  private final Map<Setting, List<Entry>> entries = new EnumMap<>(Setting.class);
  private final List<String> problems = new ArrayList<>();
  private final List<String> outputProblems = new ArrayList<>();
  private final Map<Setting, List<String>> refused = new EnumMap<>(Setting.class);
  private final List<Path> files = new ArrayList<>();

  /** An empty value leaves the default, as an empty field of a template's form does. */
  void add(Setting setting, String text, String place) {
    if (SettingsFile.trim(text).isEmpty()) {
      return;
    }
    try {
      for (String value : setting.kind.read(SettingsFile.trim(text))) {
        List<Entry> earlier = entries.computeIfAbsent(setting, unused -> new ArrayList<>());
        if (earlier.stream().anyMatch(entry -> entry.value().equals(value))) {
          continue;
        }
        if (earlier.isEmpty() || setting.kind.isRepeatable()) {
          earlier.add(new Entry(value, place));
        } else {
          complain(
              setting,
              place + ": given again with another value (first at " + earlier.get(0).place() + ")");
        }
      }
    } catch (BadValue e) {
      complain(setting, place + ": " + Text.reason(e));
      if (Text.escape(text).equals(text)) {
        refused.put(setting, List.of(text));
      }
    }
  }

  /** Each setting that the later one gives replaces all of this one's values for it. */
  void overrideWith(Layer later) {
    entries.putAll(later.entries);
    problems.addAll(later.problems);
    outputProblems.addAll(later.outputProblems);
    files.addAll(later.files);
  }

  void readFrom(Path file) {
    files.add(file);
  }

  public List<Path> files() {
    return List.copyOf(files);
  }

  public void complain(String problem) {
    problems.add(problem);
  }

  void complain(Setting setting, String problem) {
    complain(problem);
    if (setting.isOutput()) {
      outputProblems.add(problem);
    }
  }

  /** The values that could not be used, secrets included, as far as a line can hold them. */
  public Map<Setting, List<String>> refused() {
    return Map.copyOf(refused);
  }

  /** Those of the problems that cost only a record, a message or the metrics. */
  public List<String> outputProblems() {
    return List.copyOf(outputProblems);
  }

  Map<Setting, List<Entry>> entries() {
    return entries;
  }

  public List<String> problems() {
    return List.copyOf(problems);
  }
}
