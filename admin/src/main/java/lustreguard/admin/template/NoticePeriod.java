package lustreguard.admin.template;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How long Azure waits between a terminate notification and the deletion. */
record NoticePeriod(int seconds) {
  static final String SWITCH_KEY = "EnableTerminateNotification";
  static final String TIMEOUT_KEY = "TerminateNotificationTimeout";

  /** Well inside the 10 minutes that CycleCloud's Slurm gives a node to power down. */
  static final NoticePeriod DEFAULT = new NoticePeriod(5 * 60);

  // CycleCloud's documentation writes 10, its templates 10m, and Azure PT10M.
  private static final Pattern FORM = Pattern.compile("(?i)(?:PT)?(\\d{1,4}) ?(s|m|min|)");

  /** Empty unless it is a duration that Azure accepts, 5 to 15 minutes. */
  static Optional<NoticePeriod> parse(String text) {
    Matcher form = FORM.matcher(text);
    if (!form.matches()) {
      return Optional.empty();
    }
    int seconds = Integer.parseInt(form.group(1)) * (form.group(2).equalsIgnoreCase("s") ? 1 : 60);
    return seconds >= 5 * 60 && seconds <= 15 * 60 && seconds % 60 == 0
        ? Optional.of(new NoticePeriod(seconds))
        : Optional.empty();
  }

  static Optional<NoticePeriod> of(Node node) {
    return node.value(TIMEOUT_KEY).known().flatMap(NoticePeriod::parse);
  }

  @Override
  public String toString() {
    return seconds / 60 + "m";
  }
}
