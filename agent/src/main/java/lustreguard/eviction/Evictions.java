package lustreguard.eviction;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import lustreguard.events.Document;
import lustreguard.events.Event;
import lustreguard.journal.Log;
import lustreguard.journal.Outage;
import lustreguard.record.FileSystemReport;
import lustreguard.record.ReleaseReport;
import lustreguard.release.Actions;
import lustreguard.release.Announcement;
import lustreguard.release.Release;
import lustreguard.release.ReleaseRequest;
import lustreguard.release.SealKeeper;
import lustreguard.text.Text;
import lustreguard.time.Budget;
import lustreguard.time.GracePeriod;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Machine;
import org.jspecify.annotations.Nullable;

/** Judges each poll, starts and stops the release, and sees every eviction through. */
public final class Evictions implements Machine {
  private static final int REMEMBERED = 256;

  /** Makes the release that an event calls for. */
  @FunctionalInterface
  public interface Releases {
    Release begin(ReleaseRequest request, Predicate<Event> isStillListed, Tick tick);
  }

  private final EventPolicy policy;
  private final Releases releases;
  private final Actions actions;
  private final Outside outside;
  private final Bookkeeping books;
  private final SealKeeper seals;
  private final Log log;
  private final Outage unreadable;
  // The labels of the latest events, oldest first.
  private final Set<String> seen = new LinkedHashSet<>();
  private final Map<String, Eviction> underway = new LinkedHashMap<>();
  private final List<Eviction> ending = new ArrayList<>();
  private final List<HookApproval> approvals = new ArrayList<>();
  // The labels of the Reboots and Redeploys that jetpack has called a hook for.
  private final Set<String> summoned = new HashSet<>();
  private final Neighbours neighbours;
  private @Nullable Cancellations cancellations;
  private @Nullable String vmName;
  private @Nullable Document document;
  private @Nullable Moment documentRequested;
  private Optional<Moment> listedDeadline = Optional.empty();
  private boolean judged;
  private boolean evicting;
  private boolean closed;
  private boolean saved = true;
  private @Nullable Release release;
  private @Nullable Release latest;
  private @Nullable Moment keepsSealsUntil;

  public Evictions(
      EventPolicy policy,
      Releases releases,
      Actions actions,
      Outside outside,
      Bookkeeping books,
      SealKeeper seals,
      Log log) {
    this.seals = seals;
    this.policy = policy;
    this.releases = releases;
    this.actions = actions;
    this.outside = outside;
    this.books = books;
    this.log = log;
    neighbours = new Neighbours(actions.calls(), outside, log);
    unreadable =
        new Outage(
            log, "some scheduled events cannot be read", "every scheduled event can be read again");
  }

  /** Only the service restores a node. */
  void follow(Cancellations given) {
    cancellations = given;
  }

  /** Somebody on this node is letting Azure start an event. */
  void approving() {
    if (cancellations != null) {
      cancellations.keepSealed();
    }
  }

  private boolean isRestoring() {
    return cancellations != null && cancellations.isRestoring();
  }

  /** The latest document is judged in the next turn, so an event that came first is not lost. */
  public void named(String name) {
    vmName = name;
    judged = false;
  }

  public void polled(Document polled, Moment requested) {
    document = polled;
    documentRequested = requested;
    judged = false;
    if (polled.unreadable() > 0) {
      unreadable.down("they have no type");
    } else {
      unreadable.up();
    }
  }

  /** For {@code restore}: stops the release for good. Returns the events that it was for. */
  public List<Event> dismiss() {
    List<Event> pending = underway.values().stream().map(Eviction::event).toList();
    for (Event event : pending) {
      books.note(books.ledger().withDismissed(event.id()));
      log.warn(event.label() + " is ignored from now on: lustre-guard restore was run");
    }
    if (cancellations != null) {
      cancellations.forget();
    }
    evicting = false;
    keepsSealsUntil = null;
    stopRelease();
    return pending;
  }

  /** Stops the release and begins no other, before the process exits. */
  public void close() {
    closed = true;
    stopRelease();
  }

  /** jetpack is running the hook for events of that type. */
  public HookApproval hookBegan(String eventType, Moment now) {
    HookApproval approval =
        new HookApproval(
            eventType, now, policy.hookPatience(eventType), policy.hookLimit(eventType));
    approvals.add(approval);
    return approval;
  }

  /** Other projects' commands are running in a hook. It must say so before it asks for approval. */
  public void neighboursBegan() {
    neighbours.began();
  }

  public void neighboursEnded() {
    neighbours.ended();
  }

  void hookCame(String eventType, Tick tick) {
    neighbours.hookCame(eventType);
    tick.wakeAt(tick.now());
  }

  @Override
  public void advance(Tick tick) {
    if (latest != null && release == null) {
      latest.advance(tick);
    }
    // A release that was stopped must have saved its progress before the next reads it.
    if (!judged
        && !closed
        && vmName != null
        && document != null
        && (release != null || latest == null || latest.isAtRest())) {
      judge(document, vmName, tick);
    }
    if (release != null) {
      release.allowSweep(evicting);
      release.awaitNeighbours(neighbours.areBusy(tick));
      release.expectEndBy(listedDeadline);
      release.advance(tick);
    }
    advanceEvictions(tick);
    if (!approvals.isEmpty()) {
      approvals.forEach(approval -> approval.advance(tick, this));
      approvals.removeIf(approval -> approval.answer().isPresent());
    }
    // Jobs have been told to end, so a release that has begun runs on to an outcome.
    if (!evicting && release != null && release.announcement().isPresent()) {
      standDown(release, tick);
    }
    if (cancellations != null) {
      cancellations.advance(tick, !closed && judged && isAtRest());
      keepsSealsUntil = isRestoring() ? null : keepsSealsUntil;
    }
    keepSeals(tick);
    saved = books.save(tick);
  }

  /** A release keeps its own while it lasts. */
  private void keepSeals(Tick tick) {
    seals.observe(tick);
    boolean isDue =
        release == null
            ? keepsSealsUntil != null && tick.now().isBefore(keepsSealsUntil)
            : neighbours.wereInvolved();
    if (!isDue || closed || latest == null) {
      return;
    }
    ReleaseReport report = latest.announcement().map(Announcement::report).orElse(null);
    if (report != null && !report.dryRun()) {
      List<FileSystemReport> lookedAfter = release == null ? List.of() : report.fileSystems();
      seals.seal(
          point -> lookedAfter.stream().noneMatch(part -> part.mountPoints().contains(point)),
          tick);
    }
  }

  private void advanceEvictions(Tick tick) {
    for (Eviction eviction : underway.values()) {
      eviction.advance(tick, isRestoring() ? List.of() : listed(), requireNonNull(vmName));
      if (eviction.hasTriedToAcknowledge()) {
        approving();
      }
    }
    for (Eviction eviction : ending) {
      eviction.advance(tick, List.of(), requireNonNull(vmName));
    }
    ending.removeIf(Eviction::isAtRest);
  }

  private void judge(Document polled, String name, Tick tick) {
    judged = true;
    evicting = false;
    listedDeadline = Optional.empty();
    int own = 0;
    List<Event> evictions = new ArrayList<>();
    for (Event event : polled.events()) {
      if (event.names(name)) {
        own++;
        boolean isEviction =
            (EventPolicy.callsForRelease(event, name) || isSummoned(event))
                && !books.ledger().dismissed().contains(event.id());
        // Moved to the end, so that an event is never forgotten while it is listed.
        if (!seen.remove(event.label())) {
          announce(event, isEviction);
        }
        seen.add(event.label());
        if (isEviction) {
          evictions.add(event);
          Optional<Moment> due = polled.deadlineOf(event);
          listedDeadline =
              listedDeadline.map(other -> other.orEarlier(due.orElse(other))).or(() -> due);
          evict(event, due.orElse(tick.now()), tick);
        }
      }
    }
    if (cancellations != null) {
      cancellations.polled(polled, requireNonNull(documentRequested), name, evictions);
    }
    while (seen.size() > own + REMEMBERED) {
      summoned.remove(seen.iterator().next());
      seen.remove(seen.iterator().next());
    }
  }

  private boolean isSummoned(Event event) {
    Moment polled = requireNonNull(documentRequested);
    if (!approvals.isEmpty()
        && EventPolicy.callsForReleaseIfApproved(event)
        && approvals.stream().anyMatch(approval -> approval.isFor(event, polled))
        && summoned.add(event.label())) {
      log.warn("jetpack is about to approve " + event.label() + ", so the release comes first");
    }
    return summoned.contains(event.label());
  }

  private void announce(Event event, boolean isEviction) {
    String when =
        event
            .due()
            .map(time -> "due at " + time)
            .orElse(event.hasStarted() ? "already started" : "with no readable date");
    String about =
        event.description().isEmpty()
            ? ""
            : ", " + Text.quote(Text.shorten(event.description(), 200));
    if (isEviction) {
      log.warn(event.label() + " names this VM, " + when + about);
    } else {
      String unless =
          EventPolicy.callsForReleaseIfApproved(event) && outside.jetpackWatches().getAsBoolean()
              ? " until jetpack is about to approve it"
              : "";
      log.info(
          event.label()
              + " names this VM, "
              + when
              + about
              + ": nothing is released for it"
              + unless);
    }
    books.count(event);
  }

  private void evict(Event event, Moment deadline, Tick tick) {
    evicting = true;
    GracePeriod grace = policy.graceFor(event);
    if (release == null) {
      release =
          releases.begin(
              new ReleaseRequest(event, grace, Optional.of(deadline), true, true),
              this::isListed,
              tick);
      latest = release;
    }
    release.hurry(tick.now(), grace, deadline);
    if (!underway.containsKey(event.label())) {
      Outside whom = outside;
      if (summoned.contains(event.label())) {
        whom = outside.leavingTheApprovalToJetpack();
      } else {
        neighbours.expect(event);
      }
      underway.put(
          event.label(), new Eviction(event, deadline, release, actions, whom, books, log));
    }
  }

  private void standDown(Release running, Tick tick) {
    log.warn(
        running.cause().label()
            + " is no longer listed, and this VM is still here"
            + (running.report(tick.now()).dryRun() ? "" : wayBack(tick.now())));
    keepsSealsUntil = neighbours.wereInvolved() ? tick.now().plus(Budget.LONGEST_NOTICE) : null;
    stopRelease();
    books.note(books.ledger().trimmed(listed().stream().map(Event::id).toList()));
    running.advance(tick);
  }

  private String wayBack(Moment now) {
    return Optional.ofNullable(cancellations)
        .flatMap(Cancellations::restoresAt)
        .map(
            at ->
                ": it was cancelled, so the node will be restored in "
                    + Text.duration(now.until(at))
                    + ", or by lustre-guard restore")
        .orElse(": run lustre-guard restore to put it back to work");
  }

  private void stopRelease() {
    if (release != null) {
      release.stop();
    }
    release = null;
    ending.addAll(underway.values());
    underway.clear();
    neighbours.forgetEvents();
  }

  private List<Event> listed() {
    return document == null ? List.of() : document.events();
  }

  private boolean isListed(Event event) {
    return listed().stream().anyMatch(now -> now.label().equals(event.label()));
  }

  Collection<Eviction> underway() {
    return underway.values();
  }

  boolean hasPolledSince(Moment moment) {
    return judged && documentRequested != null && !documentRequested.isBefore(moment);
  }

  /** jetpack does not say which event it is about to approve, so each that is listed must pass. */
  boolean areOursAlone(List<Eviction> candidates) {
    String name = requireNonNull(vmName);
    List<Event> events = candidates.stream().map(Eviction::event).filter(this::isListed).toList();
    return !events.isEmpty()
        && events.stream()
            .allMatch(
                event ->
                    !event.id().isEmpty()
                        && listed().stream()
                            .filter(entry -> entry.id().equalsIgnoreCase(event.id()))
                            .allMatch(entry -> entry.is(event.type()) && entry.namesOnly(name)));
  }

  boolean isGoneSince(Moment moment, Tick tick) {
    return release != null && !isRestoring() && release.isGoneSince(moment, tick);
  }

  /** When the VM may be taken, if it is to be. An event with no date may take it at once. */
  Optional<Moment> deadline(Moment now) {
    return evicting ? Optional.of(listedDeadline.orElse(now)) : Optional.empty();
  }

  boolean isWaitingForASave(Tick tick) {
    return release != null && release.isWaitingForASave(tick);
  }

  public boolean isReleasing() {
    return release != null;
  }

  /** Whether a poll has shown that this VM is not being taken. */
  public boolean isAtPeace() {
    return judged && release == null;
  }

  /** Whether nothing is being released, sent or saved. */
  public boolean isAtRest() {
    return release == null
        && ending.isEmpty()
        && saved
        && seals.isAtRest()
        && (latest == null || latest.isAtRest());
  }

  public Optional<String> vmName() {
    return Optional.ofNullable(vmName);
  }

  /** Those that Azure now lists for this VM. */
  public List<Event> ownEvents() {
    return listed().stream().filter(event -> vmName != null && event.names(vmName)).toList();
  }

  public Optional<Release> latestRelease() {
    return Optional.ofNullable(latest);
  }
}
