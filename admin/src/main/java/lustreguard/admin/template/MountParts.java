package lustreguard.admin.template;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import lustreguard.text.Text;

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

  /** Why the installer would stop. */
  static final class Refusal extends Exception {
    Refusal(String reason) {
      super(reason);
    }

    Refusal(String text, String fault) {
      this(Text.quote(Text.shorten(text, 60)) + " " + fault);
    }
  }

  private record Given(String key, String text) {}

  private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
  private static final Pattern ADDRESS = Pattern.compile(OCTET + "(\\." + OCTET + "){3}");
  private static final Pattern SYSTEM_PATH =
      Pattern.compile(
          "/(opt|mnt|root|tmp|var)?|/(bin|boot|dev|etc|lib|lib64|proc|run|sbin|sys|usr|opt/cycle|opt/lustre-guard)(/.*)?");
  private static final Pattern OPTIONS = Pattern.compile("(?![-=])[\\w.=:@/+,;-]*");

  private final Map<Part, Given> parts = new EnumMap<>(Part.class);
  private final Map<String, String> keyOfOption = new LinkedHashMap<>();

  Optional<String> get(Part part) {
    return Optional.ofNullable(parts.get(part)).map(Given::text);
  }

  String source() {
    return get(Part.ADDRESS).orElse("")
        + "@tcp:/"
        + get(Part.NAME).orElse("lustrefs")
        + get(Part.SUBDIRECTORY).orElse("");
  }

  void addPoint(String key, String path) throws Refusal {
    if (!path.startsWith("/") || path.chars().anyMatch(Character::isISOControl)) {
      throw new Refusal(path, "is not an absolute path");
    }
    String point = normalize(path);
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

  /** {@code ADDRESS@NETWORK:/NAME/SUBDIRECTORY}, or any piece of it. */
  void addSource(String key, String source) throws Refusal {
    String[] halves = source.split(":", 2);
    String nid = Section.fold(halves[0]);
    String[] server = (nid.contains("@") || nid.contains(".") ? nid : "@" + nid).split("@", 2);
    if (server.length > 1 && !server[1].matches("(tcp0?)?")) {
      throw new Refusal(server[1], "is not Managed Lustre's network, which is tcp");
    }
    if (server[0].equals(FormField.PLACEHOLDER_ADDRESS)) {
      throw new Refusal(server[0], "is a placeholder, and belongs to a stranger");
    }
    if (!server[0].isEmpty()) {
      if (!ADDRESS.matcher(server[0]).matches()) {
        throw new Refusal(server[0], "is not an IPv4 address");
      }
      add(key, Part.ADDRESS, server[0]);
    }
    String path = halves.length > 1 ? halves[1] : "";
    String[] names = path.split("/", 3);
    String name = names.length > 1 ? names[1] : "";
    if (!names[0].isEmpty() || !name.matches("[\\w-]{0,8}")) {
      throw new Refusal(path, "is not a file system's name, such as /lustrefs");
    }
    if (!name.isEmpty()) {
      addSubdirectory(key, names.length > 2 ? names[2] : "");
      add(key, Part.NAME, name.equalsIgnoreCase("lustrefs") ? "lustrefs" : name);
    }
  }

  void addOptions(String key, String list) throws Refusal {
    if (!OPTIONS.matcher(list).matches()) {
      throw new Refusal(list, "is not a mount option");
    }
    for (String written : list.split("[,;]", -1)) {
      String name = written.split("=", 2)[0];
      String option = Section.fold(name) + written.substring(name.length());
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
    return new Refusal(
        text, "contradicts " + Text.quote(Text.shorten(earlier.text, 60)) + " in " + earlier.key);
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
