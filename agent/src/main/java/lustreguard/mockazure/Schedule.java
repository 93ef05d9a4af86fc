package lustreguard.mockazure;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import lustreguard.journal.Log;
import lustreguard.text.Text;

/** The events and their life: Scheduled, then Started on approval or when due, then gone. */
final class Schedule {
  private static final DateTimeFormatter DATE =
      DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US)
          .withZone(ZoneOffset.UTC);
  private static final int FREEZE_SECONDS = 9;

  private record Entry(
      String id, EventType type, List<String> resources, Instant start, boolean started) {
    boolean isAdvisory() {
      return type == EventType.REBALANCE;
    }

    String label() {
      return type.word + " " + id;
    }
  }

  private final String vmName;
  private final Duration startedFor;
  private final Supplier<Instant> clock;
  private final Log log;
  private final Map<String, Entry> entries = new LinkedHashMap<>();
  private final Set<String> everRaised = new HashSet<>();
  private int incarnation = 1;

  Schedule(String vmName, Duration startedFor, Supplier<Instant> clock, Log log) {
    this.vmName = vmName;
    this.startedFor = startedFor;
    this.clock = clock;
    this.log = log;
  }

  synchronized String raise(Notice notice) {
    String id = UUID.randomUUID().toString().toUpperCase(Locale.ROOT);
    Duration ahead = notice.notice().orElse(notice.type().notice);
    List<String> resources = notice.resources().isEmpty() ? List.of(vmName) : notice.resources();
    Entry entry = new Entry(id, notice.type(), resources, clock.get().plus(ahead), ahead.isZero());
    entries.put(id, entry);
    everRaised.add(id);
    incarnation++;
    log.info(
        "raised "
            + entry.label()
            + " for "
            + String.join(", ", resources)
            + ", with "
            + Text.duration(ahead)
            + " of notice");
    return id;
  }

  /** All or none. Approving twice is no error, and approving an advisory does nothing. */
  synchronized boolean approve(List<String> ids) {
    advance();
    List<String> wanted = ids.stream().map(id -> id.toUpperCase(Locale.ROOT)).toList();
    if (!everRaised.containsAll(wanted)) {
      return false;
    }
    for (String id : wanted) {
      Entry entry = entries.get(id);
      if (entry != null && !entry.started() && !entry.isAdvisory()) {
        start(entry, clock.get(), "was approved, and has started");
      }
    }
    return true;
  }

  /** Only an event that has not started can be cancelled. It simply disappears. */
  synchronized boolean cancel(String id) {
    advance();
    Entry entry = entries.get(id.toUpperCase(Locale.ROOT));
    if (entry == null || entry.started()) {
      return false;
    }
    remove(entry, "was cancelled");
    return true;
  }

  synchronized Map<String, Object> document(String version) {
    advance();
    List<Entry> shown =
        entries.values().stream()
            .filter(entry -> version.compareTo(entry.type().since) >= 0)
            .toList();
    return new TreeMap<>(
        Map.of(
            "DocumentIncarnation",
            incarnation,
            "Events",
            shown.stream().map(entry -> render(entry, version)).toList()));
  }

  private void advance() {
    Instant now = clock.get();
    for (Entry entry : List.copyOf(entries.values())) {
      if (!now.isBefore(entry.start().plus(entry.isAdvisory() ? Duration.ZERO : startedFor))) {
        remove(entry, "is over");
      } else if (!entry.started() && !now.isBefore(entry.start())) {
        start(entry, entry.start(), "ran out of notice, and has started");
      }
    }
  }

  private void start(Entry entry, Instant when, String words) {
    entries.put(entry.id(), new Entry(entry.id(), entry.type(), entry.resources(), when, true));
    incarnation++;
    log.info(entry.label() + " " + words);
  }

  private void remove(Entry entry, String words) {
    entries.remove(entry.id());
    incarnation++;
    log.info(entry.label() + " " + words);
  }

  private static Map<String, Object> render(Entry entry, String version) {
    String prefix = version.compareTo("2017-08-01") < 0 ? "_" : "";
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("EventId", entry.id());
    json.put(
        "EventStatus", entry.isAdvisory() ? "Advisory" : entry.started() ? "Started" : "Scheduled");
    json.put("EventType", entry.type().word);
    json.put("ResourceType", "VirtualMachine");
    json.put("Resources", entry.resources().stream().map(name -> prefix + name).toList());
    json.put("NotBefore", entry.started() ? "" : DATE.format(entry.start()));
    if (version.compareTo("2019-04-01") >= 0) {
      json.put("Description", entry.type().description);
    }
    if (version.compareTo("2019-08-01") >= 0) {
      json.put("EventSource", entry.type() == EventType.TERMINATE ? "User" : "Platform");
    }
    if (version.compareTo("2020-07-01") >= 0) {
      json.put("DurationInSeconds", entry.type() == EventType.FREEZE ? FREEZE_SECONDS : -1);
    }
    return json;
  }
}
