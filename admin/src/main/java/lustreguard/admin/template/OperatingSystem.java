package lustreguard.admin.template;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The system that an image's name speaks of, and what the spec's system.sh makes of it. */
record OperatingSystem(String name, Support support) {
  static final String SUPPORTED =
      "Ubuntu 20.04, 22.04 and 24.04, RHEL, AlmaLinux and Rocky 8 to 10, and Azure Linux 3";
  static final OperatingSystem WINDOWS = new OperatingSystem("Windows", Support.NONE);

  /** From worst to best. */
  enum Support {
    NONE,
    /** The agent runs, but Microsoft has no Lustre client to install. */
    NO_CLIENT,
    FULL
  }

  /**
   * @param pattern its group is the release, which follows the family's name
   * @param oldest the first release that the installer accepts
   */
  private record Family(String name, Pattern pattern, int oldest, Support support) {
    Family(String name, String words, String release, int oldest, Support support) {
      this(
          name,
          Pattern.compile("(?:%s)(?:\\D{0,60}+%s(?!\\d))?".formatted(words, release)),
          oldest,
          support);
    }

    /** Empty where only the release could tell. */
    Optional<OperatingSystem> of(@Nullable String release) {
      if (release == null) {
        return support == Support.FULL
            ? Optional.empty()
            : Optional.of(new OperatingSystem(name, support));
      }
      return Optional.of(
          new OperatingSystem(
              name + " " + release, Integer.parseInt(release) < oldest ? Support.NONE : support));
    }
  }

  /** Marketplace SKUs write 7.9 as 79, 7_9 or 7-9. */
  private static final String EL = "(10|[5-9])\\d{0,2}";

  private static final String TWO_DIGITS = "(\\d\\d?)";
  private static final List<Family> FAMILIES =
      List.of(
          new Family("AlmaLinux", "(?<![a-z])alma", EL, 8, Support.FULL),
          new Family("Rocky", "(?<![a-z])rocky", EL, 8, Support.FULL),
          new Family("RHEL", "rhel|red[ _-]?hat|(?<![a-z])el(?=\\d)", EL, 8, Support.FULL),
          new Family("CentOS", "cent[ _-]?os", EL, 8, Support.NO_CLIENT),
          new Family(
              "Oracle Linux", "oracle[ _-]?linux|(?<![a-z])ol(?=\\d)", EL, 8, Support.NO_CLIENT),
          new Family("SUSE", "(?<![a-z])(?:sles|(?:open)?suse)", TWO_DIGITS, 15, Support.NO_CLIENT),
          new Family("Debian", "debian", TWO_DIGITS, 10, Support.NO_CLIENT),
          new Family("Fedora", "fedora", TWO_DIGITS, 29, Support.NO_CLIENT),
          new Family("Flatcar", "flatcar", TWO_DIGITS, 0, Support.NO_CLIENT),
          new Family("FreeBSD", "freebsd", TWO_DIGITS, 0, Support.NONE));
  private static final Pattern WINDOWS_WORDS =
      Pattern.compile("windows|(?<![a-z])(win(server)?(?![a-z])|ws20\\d\\d)");
  private static final Pattern UBUNTU =
      Pattern.compile("ubuntu\\D{0,60}+(1[2-9]|2\\d)(?:[._-]?(04|10))?(?!\\d)");
  private static final Pattern CODENAME = Pattern.compile("xenial|bionic|focal|jammy|noble");
  private static final Map<String, String> RELEASE_OF_CODENAME =
      Map.of(
          "xenial", "16.04", "bionic", "18.04", "focal", "20.04", "jammy", "22.04", "noble",
          "24.04");
  private static final Pattern AZURE_LINUX =
      Pattern.compile("(?:azure[ _-]?linux|mariner)\\D{0,60}+(\\d)(?!\\d)");

  /** Numbers that are no release. */
  private static final Pattern NOISE =
      Pattern.compile("x86[_-]64|(x|amd|arm|aarch)64|gen[12]|(?<![a-z])[gv]\\d++");

  /** Empty if the words name no system, or not its release where that matters. */
  static Optional<OperatingSystem> namedIn(String words) {
    String text = NOISE.matcher(Section.fold(words)).replaceAll("-");
    List<OperatingSystem> named = new ArrayList<>();
    if (WINDOWS_WORDS.matcher(text).find()) {
      return Optional.of(WINDOWS);
    }
    for (Family family : FAMILIES) {
      family
          .pattern
          .matcher(text)
          .results()
          .forEach(m -> family.of(m.group(1)).ifPresent(named::add));
    }
    UBUNTU
        .matcher(text)
        .results()
        .forEach(m -> named.add(ubuntu(m.group(1) + "." + requireNonNullElse(m.group(2), "04"))));
    CODENAME
        .matcher(text)
        .results()
        .forEach(m -> named.add(ubuntu(RELEASE_OF_CODENAME.getOrDefault(m.group(), ""))));
    AZURE_LINUX
        .matcher(text)
        .results()
        .forEach(
            m ->
                named.add(
                    new OperatingSystem(
                        "Azure Linux " + m.group(1),
                        m.group(1).equals("3") ? Support.FULL : Support.NO_CLIENT)));
    // Of several, as an expression may name, one that would fail decides.
    return named.stream().min(Comparator.comparing(OperatingSystem::support));
  }

  boolean supported() {
    return support == Support.FULL;
  }

  private static OperatingSystem ubuntu(String release) {
    Support otherwise = release.compareTo("19") < 0 ? Support.NONE : Support.NO_CLIENT;
    return new OperatingSystem(
        "Ubuntu " + release,
        List.of("20.04", "22.04", "24.04").contains(release) ? Support.FULL : otherwise);
  }
}
