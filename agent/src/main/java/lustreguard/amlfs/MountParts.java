package lustreguard.amlfs;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * The parts of one mount, gathered from several keys. Each part is checked, and they must agree.
 */
final class MountParts {
  enum Part {
    ADDRESS,
    NAME,
    SUBDIRECTORY,
    POINT
  }

  private record Given(String key, String text) {}

  private static final Pattern NO_SERVER = Pattern.compile("(?i)@?(tcp0?)?:?");
  private static final Pattern SYSTEM_PATH =
      Pattern.compile(
          "/(opt|mnt|root|tmp|var)?|/(bin|boot|dev|etc|lib|lib64|proc|run|sbin|sys|usr|opt/cycle|opt/lustre-guard)(/.*)?");
  private static final Pattern OPTIONS = Pattern.compile("(?![-=])[\\w.=:@/+,;-]*");

  private final Map<Part, Given> parts = new EnumMap<>(Part.class);
  private final Map<String, String> keyOfOption = new LinkedHashMap<>();

  private final UnaryOperator<String> followLinks;

  MountParts(UnaryOperator<String> followLinks) {
    this.followLinks = followLinks;
  }

  Optional<String> get(Part part) {
    return Optional.ofNullable(parts.get(part)).map(Given::text);
  }

  String source() {
    return get(Part.ADDRESS).orElse("")
        + ":/"
        + get(Part.NAME).orElse("lustrefs")
        + get(Part.SUBDIRECTORY).orElse("");
  }

  String options() {
    return keyOfOption.isEmpty() ? "noatime,flock" : String.join(",", keyOfOption.keySet());
  }

  void addPoint(String key, String path) throws Refusal {
    if (!path.startsWith("/") || path.chars().anyMatch(Character::isISOControl)) {
      throw new Refusal(path, "is not an absolute path");
    }
    String point = followLinks.apply(normalize(path));
    if (SYSTEM_PATH.matcher(point).matches()) {
      throw new Refusal(point, "is a directory that the system needs");
    }
    add(key, Part.POINT, point);
  }

  void addSubdirectory(String key, String path) throws Refusal {
    if (("/" + path + "/").contains("/../") || !path.matches("[^\\p{Cntrl},:]*")) {
      throw new Refusal(path, "is not a directory that Lustre can mount");
    }
    if (!normalize(path).equals("/")) {
      add(key, Part.SUBDIRECTORY, normalize(path));
    }
  }

  /** {@code NIDS:/NAME/SUBDIRECTORY}, or any piece of it. */
  void addSource(String key, String source) throws Refusal {
    String[] halves = source.split(":(?=/)", 2);
    if (!NO_SERVER.matcher(halves[0]).matches()) {
      add(key, Part.ADDRESS, Nids.canonical(halves[0], halves.length > 1));
    }
    String path = halves.length > 1 ? halves[1].replaceFirst("^/+", "/") : "";
    String[] names = path.split("/", 3);
    String name = names.length > 1 ? names[1] : "";
    if (!name.matches("[\\w-]{0,8}")) {
      throw new Refusal(path, "is not a file system's name, such as /lustrefs");
    }
    if (!name.isEmpty()) {
      addSubdirectory(key, names.length > 2 ? names[2] : "");
      add(key, Part.NAME, name);
    }
  }

  void addOptions(String key, String list) throws Refusal {
    if (!OPTIONS.matcher(list).matches()) {
      throw new Refusal(list, "is not a mount option");
    }
    for (String written : list.split("[,;]", -1)) {
      String name = written.split("=", 2)[0];
      String option = name.toLowerCase(Locale.ROOT) + written.substring(name.length());
      if (option.isEmpty() || keyOfOption.containsKey(option)) {
        continue;
      }
      for (Map.Entry<String, String> earlier : keyOfOption.entrySet()) {
        if (!earlier.getValue().equals(key) && topic(earlier.getKey()).equals(topic(option))) {
          throw contradiction(option, new Given(earlier.getValue(), earlier.getKey()));
        }
      }
      keyOfOption.put(option, key);
    }
  }

  /** Options that decide the same thing have the same topic. */
  private static String topic(String option) {
    return switch (option) {
      case "ro" -> "rw";
      case "localflock" -> "flock";
      case "relatime", "strictatime" -> "atime";
      default -> option.startsWith("x-") ? option : option.replaceFirst("^no", "").split("=", 2)[0];
    };
  }

  private void add(String key, Part part, String text) throws Refusal {
    Given earlier = parts.put(part, new Given(key, text));
    if (earlier != null && !earlier.text.equals(text)) {
      throw contradiction(text, earlier);
    }
  }

  private static Refusal contradiction(String text, Given earlier) {
    return new Refusal(text, "contradicts " + Refusal.quote(earlier.text) + " in " + earlier.key);
  }

  /** A node's path, which need not be one that this machine's locale can spell. */
  private static String normalize(String path) {
    List<String> names = new ArrayList<>();
    for (String name : path.split("/", -1)) {
      if (name.equals("..") && !names.isEmpty()) {
        names.remove(names.size() - 1);
      } else if (!name.matches("\\.{0,2}")) {
        names.add(name);
      }
    }
    return "/" + String.join("/", names);
  }
}
