package lustreguard.simulation;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import lustreguard.events.Document;
import lustreguard.events.Event;
import lustreguard.time.Moment;

/** Scheduled Events: they appear, change and are cancelled, and polls of them may fail. */
final class ModelAzure {
  static final String VM = "hpc_7";

  private final VirtualLoop loop;
  private final SplittableRandom random;
  private final History history;
  private final Map<String, Event> listed = new LinkedHashMap<>();
  private final Set<String> servedAsOursAlone = new HashSet<>();
  private final List<Document> served = new ArrayList<>();
  // How far this machine's clock is behind Azure's.
  private final Duration skew;
  final Set<String> acknowledged = new HashSet<>();

  /** When an eviction of this VM was first served. */
  Moment noticed;

  /** The soonest deadline of any such eviction. */
  Moment deadline;

  boolean mainIsPreempt;

  ModelAzure(VirtualLoop loop, SplittableRandom random, Duration skew, History history) {
    this.loop = loop;
    this.random = random;
    this.history = history;
    this.skew = skew;
  }

  /** Returns the id of the eviction that stays and comes to name this VM alone, if there is one. */
  Optional<String> drawEvents() {
    if (random.nextInt(3) == 0) {
      publish(
          "harmless",
          List.of("Freeze", "Reboot", "Redeploy", "Novelty").get(random.nextInt(4)),
          30,
          List.of(VM));
    }
    if (random.nextInt(3) == 0) {
      publish("foreign", "Preempt", 30, List.of(VM + "0"));
    }
    String type = random.nextBoolean() ? "Preempt" : "Terminate";
    mainIsPreempt = type.equals("Preempt");
    int notice = List.of(0, 7, 30, 30, 300).get(random.nextInt(5));
    int kind = random.nextInt(12);
    if (kind == 0) {
      return Optional.empty();
    }
    publish("main", type, notice, kind == 1 || kind == 2 ? List.of(VM, "hpc_8") : List.of(VM));
    Duration later = Duration.ofMillis(random.nextInt(5000));
    switch (kind) {
      case 2 -> loop.after(later, () -> publish("main", type, notice, List.of(VM)));
      case 3 -> loop.after(later, () -> cancel("main"));
      case 4 -> loop.after(later, () -> publish("second", "Preempt", 30, List.of(VM)));
      case 5 -> loop.after(later, () -> publish("main", type, notice, List.of(VM, "hpc_8")));
      case 6 -> loop.after(later, () -> publish("main", type, notice + 600, List.of(VM)));
      default -> {}
    }
    return kind == 1 || kind == 3 || kind == 5 ? Optional.empty() : Optional.of("main");
  }

  private void publish(String id, String type, int notice, List<String> resources) {
    history.note(
        () ->
            "Azure lists "
                + type
                + " "
                + id
                + " for "
                + resources
                + ", with "
                + notice
                + " s of notice");
    listed.put(
        id,
        new Event(
            id,
            type,
            "Scheduled",
            notice == 0 ? null : trueTime().plusSeconds(notice),
            resources,
            "",
            ""));
  }

  private Instant trueTime() {
    return loop.wallTime().plus(skew);
  }

  /** When Azure takes the VM for the evictions that it lists, whatever the agent believes. */
  Optional<Moment> trueDeadline() {
    return listed.values().stream()
        .filter(event -> !event.id().equals("harmless") && event.resources().contains(VM))
        .flatMap(event -> event.due().stream())
        .map(due -> loop.now().plus(Duration.between(trueTime(), due)))
        .reduce(Moment::orEarlier);
  }

  /** The Date header has whole seconds, so nobody can know it better. */
  private void checkTheClock(Instant due, Moment believed) {
    Moment truth = loop.now().plus(Duration.between(trueTime(), due)).orLater(loop.now());
    Promises.check(
        believed.since(truth).abs().toMillis() <= 1000, "7: the deadline is over a second off");
  }

  boolean isLastMinute() {
    return trueDeadline()
        .filter(end -> end.isBefore(loop.now().plus(Duration.ofMinutes(1))))
        .isPresent();
  }

  void cancelAll() {
    List.copyOf(listed.keySet()).forEach(this::cancel);
  }

  private void cancel(String id) {
    history.note(() -> "Azure cancels " + id);
    listed.remove(id);
  }

  Document serve() {
    Instant header = trueTime().truncatedTo(ChronoUnit.SECONDS);
    Document document =
        Document.dated(List.copyOf(listed.values()), 0, Optional.of(header), Duration.ZERO, loop);
    served.add(document);
    for (Event event : listed.values()) {
      if (!event.id().equals("harmless") && event.resources().contains(VM)) {
        noticed = requireNonNullElse(noticed, loop.now());
        Moment due = document.deadlineOf(event).orElse(loop.now());
        event.due().ifPresent(time -> checkTheClock(time, due));
        deadline = deadline == null ? due : deadline.orEarlier(due);
        if (event.resources().size() == 1) {
          servedAsOursAlone.add(event.id());
        }
      }
    }
    return document;
  }

  /**
   * Of this VM's evictions that have a date, in the replies that have been the latest since then.
   */
  Optional<Moment> soonestListedSince(Moment since) {
    List<Moment> deadlines = new ArrayList<>();
    for (int i = served.size() - 1; i >= 0; i--) {
      Document document = served.get(i);
      document.events().stream()
          .filter(event -> !event.id().equals("harmless") && event.resources().contains(VM))
          .forEach(event -> document.deadlineOf(event).ifPresent(deadlines::add));
      if (document.received().isBefore(since)) {
        break;
      }
    }
    return deadlines.stream().reduce(Moment::orEarlier);
  }

  /**
   * An event can change while the acknowledgement is on its way, so it is judged as it was served.
   */
  boolean wasServedAsOursAlone(String id) {
    return servedAsOursAlone.contains(id);
  }
}
