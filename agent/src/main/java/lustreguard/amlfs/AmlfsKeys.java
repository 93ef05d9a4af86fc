package lustreguard.amlfs;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import lustreguard.settings.BadValue;
import lustreguard.settings.Switches;
import lustreguard.text.Text;

/** What one node's {@code amlfs.*} keys ask for, and all that is wrong with them. */
public final class AmlfsKeys {
  public static final String GROUP = "amlfs";
  public static final String DEFAULT_POINT = "/lustre";

  /** cyclecloud-amlfs's default address, which belongs to a public host. */
  public static final String PLACEHOLDER_ADDRESS = "1.0.0.1";

  public static final String CLIENT_VERSION = "amlfs.client_ver";
  public static final String MIRROR = "amlfs.mirror";
  private static final String INSTALL_CLIENT = "amlfs.install_client";
  // The spec reads it before there is a Java to run this, so it has only the one spelling.
  private static final String JAVA_HOME = "amlfs.java_home";
  private static final Pattern KEY = Pattern.compile("(amlfs(?:\\.[\\w-]+)?)\\.([^.]*)");

  /**
   * One file system to mount.
   *
   * @param group "amlfs" for the plain keys, or else "amlfs.NAME"
   * @param point empty only for the plain keys, where the image's fstab or the default then decides
   */
  public record Request(String group, String source, Optional<String> point, String options) {}

  /**
   * Why the converge would stop.
   *
   * @param isKnown false if the key is none of ours. Its value is then not for any message.
   */
  public record Problem(String key, boolean isKnown, String words) {}

  private final UnaryOperator<String> followLinks;
  private final Map<String, String> values = new TreeMap<>();
  private final Map<String, String> spellings = new HashMap<>();
  private final Set<String> groups = new TreeSet<>(Set.of(GROUP));
  private final List<Request> mounts = new ArrayList<>();
  private final List<Problem> problems = new ArrayList<>();
  private final Map<String, String> points = new HashMap<>();
  private boolean installsClient;

  /** Takes the keys by their full names. The function gives a mount point's real path. */
  public AmlfsKeys(Map<String, String> given, UnaryOperator<String> followLinks) {
    this.followLinks = followLinks;
    given.forEach(this::add);
    groups.forEach(this::readGroup);
    mounts.sort(Comparator.comparing(mount -> mount.point().orElse(DEFAULT_POINT)));
    try {
      installsClient = !value(INSTALL_CLIENT).isEmpty() && Switches.parse(value(INSTALL_CLIENT));
    } catch (BadValue e) {
      refuse(INSTALL_CLIENT, Text.reason(e));
    }
  }

  private void add(String spelling, String text) {
    String folded = spelling.toLowerCase(Locale.ROOT);
    Matcher name = KEY.matcher(folded);
    String group = name.matches() ? name.group(1) : GROUP;
    String key = name.matches() ? group + "." + name.group(2).replace('-', '_') : folded;
    List<String> known =
        Stream.concat(
                Stream.of(MountKey.values()).map(kind -> kind.in(group)),
                Stream.of(CLIENT_VERSION, MIRROR, INSTALL_CLIENT, JAVA_HOME))
            .toList();
    String value = PastedMount.unwrap(text);
    if (!known.contains(key) || (key.equals(JAVA_HOME) && !spelling.equals(key))) {
      String nearest = Text.nearest(key, known).orElseThrow();
      problems.add(new Problem(spelling, false, "did you mean " + nearest + "?"));
    } else if (value(key).isEmpty()) {
      groups.add(group);
      values.put(key, value);
      spellings.put(key, spelling);
    } else if (!value.isEmpty() && !value.equals(value(key))) {
      problems.add(new Problem(spelling, true, "it contradicts " + spellings.get(key)));
    }
  }

  private void readGroup(String group) {
    MountParts parts = new MountParts(followLinks);
    for (MountKey kind : MountKey.values()) {
      try {
        new PastedMount(group, kind, parts).read(value(kind.in(group)));
      } catch (Refusal refusal) {
        refuse(kind.in(group), refusal.getMessage() + "; give " + kind.expected);
        return;
      }
    }
    parts.get(MountParts.Part.POINT).ifPresent(point -> points.put(group, point));
    String address = MountKey.MGS_IP.in(group);
    if (parts.get(MountParts.Part.ADDRESS).isPresent()) {
      request(
          new Request(group, parts.source(), parts.get(MountParts.Part.POINT), parts.options()));
    } else if (!value(address).isEmpty()) {
      refuse(address, "it has no address; give " + MountKey.MGS_IP.expected);
    } else if (!group.equals(GROUP) && !values.containsKey(address)) {
      // Or a slip in the name would take the subdirectory or the options away from another.
      refuse(address, "the other " + group + ".* keys need it; is the name misspelt?");
    }
  }

  private void request(Request mount) {
    String key = MountKey.MOUNT_POINT.in(mount.group());
    String point = mount.point().orElse(DEFAULT_POINT);
    Optional<Request> rival =
        mounts.stream()
            .filter(other -> other.point().orElse(DEFAULT_POINT).equals(point))
            .findAny();
    if (mount.point().isEmpty() && !mount.group().equals(GROUP)) {
      refuse(key, "a further file system has no default; give " + MountKey.MOUNT_POINT.expected);
    } else if (rival.isPresent()) {
      refuse(key, MountKey.MGS_IP.in(rival.get().group()) + " is mounted there; give another");
    } else {
      mounts.add(mount);
    }
  }

  private void refuse(String key, String words) {
    problems.add(new Problem(spellings.getOrDefault(key, key), true, words));
  }

  /** Without what a clipboard wraps it in, and "" if it is not set. */
  public String value(String key) {
    return values.getOrDefault(key, "");
  }

  /** With "amlfs" first, whether or not each has an address. */
  public List<String> groups() {
    return List.copyOf(groups);
  }

  /** The mount point that any of the group's keys names. */
  public Optional<String> pointOf(String group) {
    return Optional.ofNullable(points.get(group));
  }

  /** Each comes before those that are mounted below it. */
  public List<Request> mounts() {
    return List.copyOf(mounts);
  }

  public boolean needsClient() {
    return installsClient || !mounts.isEmpty();
  }

  public List<Problem> problems() {
    return List.copyOf(problems);
  }
}
