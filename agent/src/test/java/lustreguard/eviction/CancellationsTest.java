package lustreguard.eviction;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import lustreguard.events.Document;
import lustreguard.events.Event;
import lustreguard.journal.Log;
import lustreguard.simulation.ModelStore;
import lustreguard.simulation.VirtualLoop;
import lustreguard.state.Evicting;
import lustreguard.state.SavedState;
import lustreguard.state.Store;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A poll comes every second. Each event has a minute of notice. */
class CancellationsTest {
  private static final String VM = "htc_1";

  private final VirtualLoop loop = new VirtualLoop(() -> 1_000_000);
  private final Store store = new ModelStore();
  private final Instant start = loop.wallTime();
  private final List<Long> restoredAt = new ArrayList<>();
  private Cancellations cancellations;
  private int failures;

  @BeforeEach
  void startAgent() {
    cancellations =
        new Cancellations(
            loop,
            store,
            SavedState.load(store).evicting(),
            (name, ids, isWanted) -> {
              restoredAt.add(Duration.between(start, loop.wallTime()).toSeconds());
              if (failures-- > 0) {
                throw new IOException("the server is down");
              }
            },
            Log.SILENT);
    loop.drive(tick -> cancellations.advance(tick, true));
  }

  private Event event(String id, String type, String status) {
    Instant due = status.equals("Started") ? null : loop.wallTime().plusSeconds(60);
    return new Event(id, type, status, due, List.of(VM, "htc_2"), "", "");
  }

  private Event terminate() {
    return event("A", "Terminate", "Scheduled");
  }

  private void poll(int seconds, Event... events) {
    poll(seconds, 0, events);
  }

  private void poll(int seconds, int unreadable, Event... events) {
    for (int i = 0; i < seconds; i++) {
      Document poll = new Document(List.of(events), unreadable, loop.wallTime(), loop.now());
      List<Event> evictions = Stream.of(events).filter(EventPolicy::isEviction).toList();
      loop.tell(() -> cancellations.polled(poll, loop.now(), VM, evictions));
      pass(1);
    }
  }

  private void pass(int seconds) {
    AtomicBoolean isOver = new AtomicBoolean();
    loop.after(Duration.ofSeconds(seconds), () -> isOver.set(true));
    loop.runUntil(isOver::get, Duration.ofHours(1));
  }

  @Test
  void aCancelledEventIsUndoneOnceHalfAMinuteAfterItsDeadline() {
    poll(5, terminate());
    poll(300);
    assertThat(restoredAt).containsExactly(90L);
  }

  @Test
  void aRestartAfterTheCancellationChangesNothing() {
    poll(5, terminate());
    poll(5);
    startAgent();
    poll(300);
    assertThat(restoredAt).containsExactly(90L);
  }

  @Test
  void itWaitsForTheLastEventAndForAnyOtherToLeave() {
    poll(5, terminate());
    poll(20);
    poll(5, event("B", "Preempt", "Scheduled"));
    poll(80);
    assertThat(restoredAt).isEmpty();
    poll(40, event("C", "Freeze", "Scheduled"));
    poll(300);
    assertThat(restoredAt).containsExactly(150L);
  }

  @Test
  void itNeedsAPollAtThatTimeAndTriesAgainAfterAFailure() {
    failures = 1;
    poll(5, terminate());
    poll(5);
    pass(190);
    poll(300);
    assertThat(restoredAt).containsExactly(200L, 231L);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"approved", "started", "overdue", "outage", "restart", "unreadable", "back"})
  void inEveryOtherCaseTheNodeStaysSealed(String how) {
    Event event = terminate();
    poll(5, event);
    switch (how) {
      case "approved" -> loop.tell(cancellations::keepSealed);
      case "started" -> poll(1, event("a", "Terminate", "Started"));
      case "overdue" -> poll(56, event);
      case "outage" -> pass(20);
      case "restart" -> startAgent();
      case "unreadable" -> poll(20, 1);
      default -> {
        poll(5);
        poll(55, event);
      }
    }
    poll(300);
    // Nor does a later event that is cancelled bring it back.
    poll(5, event("B", "Terminate", "Scheduled"));
    poll(300);
    assertThat(restoredAt).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"30, 60", "120, 150"})
  void theLatestDateOfAnEventCounts(int due, long restored) {
    poll(5, terminate());
    poll(5, new Event("A", "Terminate", "Scheduled", start.plusSeconds(due), List.of(VM), "", ""));
    poll(300);
    assertThat(restoredAt).containsExactly(restored);
  }

  @Test
  void anEventThatIsListedAgainAndThenRunsOutWasNotCancelled() {
    Event event = terminate();
    poll(5, event);
    poll(5);
    poll(55, event);
    poll(300);
    assertThat(restoredAt).isEmpty();
  }

  @Test
  void aSuccessorKnowsThatTheVmMayBeTaken() {
    poll(5, terminate());
    poll(5);
    poll(1, event("A", "Freeze", "Started"));
    startAgent();
    poll(300);
    assertThat(restoredAt).isEmpty();
  }

  @Test
  void aSuccessorDoesNotRestoreAgain() {
    poll(5, terminate());
    poll(100);
    startAgent();
    poll(100);
    assertThat(restoredAt).hasSize(1);
  }

  @Test
  void anEventWithNoDateMayHaveTakenTheVm() {
    poll(5, terminate(), new Event("B", "Preempt", "Scheduled", null, List.of(VM), "", ""));
    poll(300);
    assertThat(restoredAt).isEmpty();
  }

  @Test
  void onlyTheLatestSixteenAreRemembered() {
    for (int i = 0; i < 20; i++) {
      poll(1, event("E" + i, "Terminate", "Scheduled"));
    }
    assertThat(SavedState.load(store).evicting().events())
        .extracting(Evicting.Entry::id)
        .hasSize(16)
        .startsWith("E4");
  }
}
