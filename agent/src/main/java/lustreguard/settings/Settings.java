package lustreguard.settings;

import static java.util.stream.Collectors.toSet;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import lustreguard.inventory.Selection;
import lustreguard.linux.MountTable;
import lustreguard.scheduler.SchedulerKind;
import lustreguard.shield.ShieldPolicy;
import lustreguard.text.Text;
import lustreguard.time.GracePeriod;
import okhttp3.HttpUrl;

/** The settings in force. A value that could not be used is absent, and so has its default. */
public final class Settings {
  private static final Duration SHORTEST_POLL = Duration.ofMillis(250);
  private static final Duration LONGEST_POLL = Duration.ofSeconds(10);

  private final Map<Setting, List<Layer.Entry>> given = new EnumMap<>(Setting.class);
  private final List<String> outputProblems;

  /** A flag wins, and replaces all of the file's values for a repeatable setting. */
  public Settings(Layer file, Layer flags) {
    given.putAll(file.entries());
    given.putAll(flags.entries());
    outputProblems =
        Stream.of(file, flags).flatMap(layer -> layer.outputProblems().stream()).toList();
  }

  /** What is wrong with the output settings. None of it keeps a node from being guarded. */
  public List<String> outputProblems(MountTable own) {
    return Stream.concat(
            outputProblems.stream(),
            Stream.of(Setting.REPORT_DIR, Setting.METRICS_FILE)
                .flatMap(setting -> Placement.onGuarded(this, setting, own).stream()))
        .toList();
  }

  /** What is wrong with values that are each well formed. */
  public List<String> conflicts() {
    List<String> problems = new ArrayList<>();
    Duration shortest = endpoint().isPresent() ? Duration.ofMillis(1) : SHORTEST_POLL;
    if (pollInterval().compareTo(shortest) < 0 || pollInterval().compareTo(LONGEST_POLL) > 0) {
      problems.addAll(
          objections(
              Setting.POLL_INTERVAL,
              value -> true,
              "is not from 250ms to 10s: Azure allows a VM 5 requests a second, and Spot notice is 30 s at best"));
    }
    problems.addAll(
        objections(Setting.MOUNT, all(Setting.IGNORE_MOUNT)::contains, "is also an ignore-mount"));
    return problems;
  }

  /** A message, with its file and line, for each given value that the test finds fault with. */
  public List<String> objections(Setting setting, Predicate<String> isWrong, String complaint) {
    return given.getOrDefault(setting, List.of()).stream()
        .filter(entry -> isWrong.test(entry.value()))
        .map(entry -> entry.place() + ": " + entry.value() + " " + complaint)
        .toList();
  }

  /** Only what was given, secrets included. */
  public Map<Setting, List<String>> given() {
    Map<Setting, List<String>> values = new EnumMap<>(Setting.class);
    given.keySet().forEach(setting -> values.put(setting, all(setting)));
    return values;
  }

  /** Every setting, with its default if it has one, fit to be shown. */
  public Map<Setting, List<String>> shown() {
    Map<Setting, List<String>> values = new EnumMap<>(Setting.class);
    for (Setting setting : Setting.values()) {
      values.put(
          setting,
          all(setting).stream()
              .map(value -> setting.kind == Kind.SECRET_URL ? "(hidden)" : value)
              .toList());
    }
    return values;
  }

  /** Where each of a setting's values was written, in their order. Empty if it has its default. */
  public List<String> places(Setting setting) {
    return given.getOrDefault(setting, List.of()).stream().map(Layer.Entry::place).toList();
  }

  private List<String> all(Setting setting) {
    List<Layer.Entry> entries = given.get(setting);
    if (entries != null) {
      return entries.stream().map(Layer.Entry::value).toList();
    }
    return setting.fallback.isEmpty() ? List.of() : List.of(setting.fallback);
  }

  private Optional<String> optional(Setting setting) {
    return all(setting).stream().findFirst();
  }

  private String one(Setting setting) {
    return optional(setting).orElseThrow();
  }

  public Selection selection() {
    return new Selection(all(Setting.MOUNT), all(Setting.IGNORE_MOUNT));
  }

  public Optional<HttpUrl> endpoint() {
    return optional(Setting.ENDPOINT).map(HttpUrl::get);
  }

  public Optional<String> vmName() {
    return optional(Setting.VM_NAME);
  }

  public Duration pollInterval() {
    return Durations.parse(one(Setting.POLL_INTERVAL));
  }

  public GracePeriod gracePreempt() {
    return grace(Setting.GRACE_PREEMPT, GracePeriod.AUTO_PREEMPT);
  }

  public GracePeriod grace() {
    return grace(Setting.GRACE, GracePeriod.AUTO_OTHER);
  }

  private GracePeriod grace(Setting setting, GracePeriod auto) {
    String value = one(setting);
    return value.equals(Kind.AUTO) ? auto : GracePeriod.fixed(Durations.parse(value));
  }

  public GracePeriod graceCheckpoint() {
    return grace(Setting.GRACE_CHECKPOINT, GracePeriod.AUTO_WARNING);
  }

  public boolean requeue() {
    return Boolean.parseBoolean(one(Setting.REQUEUE));
  }

  public boolean ptrace() {
    return Boolean.parseBoolean(one(Setting.PTRACE));
  }

  public ShieldPolicy shield() {
    return new ShieldPolicy(
        ShieldPolicy.Mode.valueOf(one(Setting.SHIELD).toUpperCase(Locale.ROOT)),
        Durations.parse(one(Setting.FLUSH_INTERVAL)),
        optional(Setting.LOCK_AGE).filter(age -> !age.equals(Kind.NONE)).map(Durations::parse),
        unlessOff(Setting.MAX_CACHED).stream()
            .mapToLong(size -> Sizes.mebibytes(size) << 20)
            .findFirst());
  }

  public Optional<Duration> maxUnwritten() {
    return unlessOff(Setting.MAX_UNWRITTEN).map(Durations::parse);
  }

  private Optional<String> unlessOff(Setting setting) {
    return Optional.of(one(setting)).filter(value -> !value.equals(Kind.SWITCHED_OFF));
  }

  public boolean abandonUnwritten() {
    return Boolean.parseBoolean(one(Setting.ABANDON_UNWRITTEN));
  }

  public boolean acknowledge() {
    return Boolean.parseBoolean(one(Setting.ACKNOWLEDGE));
  }

  public boolean dryRun() {
    return Boolean.parseBoolean(one(Setting.DRY_RUN));
  }

  /** Those that this node may have: all for auto, and none for none. */
  public Set<SchedulerKind> schedulers() {
    String choice = one(Setting.SCHEDULER);
    return Arrays.stream(SchedulerKind.values())
        .filter(kind -> choice.equals("auto") || choice.equals(Text.label(kind)))
        .collect(toSet());
  }

  public Optional<String> nodeName() {
    return optional(Setting.NODE_NAME);
  }

  public List<String> sparedUsers() {
    return Stream.concat(SchedulerKind.ACCOUNTS.stream(), all(Setting.SPARE_USER).stream())
        .toList();
  }

  public Path stateDirectory() {
    return Path.of(one(Setting.STATE_DIR));
  }

  /** For what must outlive a reboot, which the default state directory does not. */
  public Path lastingDirectory() {
    return stateDirectory().startsWith("/run")
        ? Path.of("/var/lib/lustre-guard")
        : stateDirectory();
  }

  public Path jetpackHome() {
    return Path.of(one(Setting.JETPACK_HOME));
  }

  /** A rehearsal against another endpoint must not take over the node's real hooks. */
  public boolean worksWithJetpack() {
    return endpoint().isEmpty() || given.containsKey(Setting.JETPACK_HOME);
  }

  public Path hooksDirectory() {
    return Path.of(one(Setting.HOOKS_DIR));
  }

  public Optional<Path> reportDirectory() {
    return optional(Setting.REPORT_DIR).filter(path -> !path.equals(Kind.NONE)).map(Path::of);
  }

  public Optional<HttpUrl> webhook() {
    return optional(Setting.WEBHOOK).map(HttpUrl::get);
  }

  public Optional<WebhookOptions> webhookOptions() {
    return webhook()
        .map(
            url ->
                new WebhookOptions(
                    url,
                    WebhookOptions.Format.valueOf(
                        one(Setting.WEBHOOK_FORMAT).toUpperCase(Locale.ROOT)),
                    one(Setting.WEBHOOK_ON).equals("trouble")));
  }

  public Optional<Path> metricsFile() {
    return optional(Setting.METRICS_FILE).map(Path::of);
  }
}
