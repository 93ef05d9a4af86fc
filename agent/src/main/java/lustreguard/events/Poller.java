package lustreguard.events;

import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import lustreguard.journal.Log;
import lustreguard.journal.Outage;
import lustreguard.text.Text;
import lustreguard.time.Clock;
import lustreguard.time.Deadline;
import lustreguard.time.Moment;
import lustreguard.time.Wakeup;
import lustreguard.work.FixedRateTimer;
import lustreguard.work.Workers;
import okhttp3.Call;

/** Polls on time whatever became of the last poll: a slow one is overtaken, and later cancelled. */
public final class Poller {
  private static final Duration LIMIT = Duration.ofSeconds(5);
  // The first request switches the service on, which can take two minutes.
  private static final Duration PATIENT_LIMIT = Duration.ofSeconds(130);
  private static final int MOST_IN_FLIGHT = 32;

  /** Hears the result of each poll, but never an older one after a newer. */
  public interface Listener {
    void polled(Document document, Moment sent);

    void pollFailed();
  }

  private record Flight(Moment sent, Deadline limit, boolean patient) {}

  private final MetadataClient client;
  private final Listener listener;
  private final Outage outage;
  private final Clock clock;
  private final Wakeup early = new Wakeup();
  private final Map<Call, Flight> flights = new ConcurrentHashMap<>();
  private final Workers workers = new Workers("poll", 3);
  private final Object delivery = new Object();
  private volatile PollHealth health = new PollHealth(0, 0, null, null);
  private volatile boolean stopped;
  private Moment newestDelivered;
  // Polls overtake each other, and only the newest says how the service is now.
  private Moment newestHeard;

  public Poller(MetadataClient client, Listener listener, Clock clock, Log log) {
    this.clock = clock;
    newestDelivered = clock.now();
    newestHeard = newestDelivered;
    this.client = client;
    this.listener = listener;
    outage =
        new Outage(
            log,
            "cannot read scheduled events, and will keep trying",
            "scheduled events can be read again");
  }

  /** Polls until stopped, and runs the tick, which must not block, at each interval. */
  public void run(Duration interval, Runnable tick) {
    FixedRateTimer timer =
        new FixedRateTimer(
            clock,
            workers,
            interval,
            () -> {
              tick.run();
              return nextPoll();
            });
    timer.start();
    while (!stopped && !Thread.currentThread().isInterrupted()) {
      workers.execute(nextPoll());
      early.await();
    }
    timer.stop();
    flights.keySet().forEach(Call::cancel);
  }

  public void pollNow() {
    early.signal();
  }

  public void stop() {
    stopped = true;
    early.signal();
  }

  public PollHealth health() {
    return health;
  }

  /** Also cancels those that have had their time. */
  private synchronized Runnable nextPoll() {
    boolean patient = health.lastSuccess() == null || health.problem() != null;
    for (Map.Entry<Call, Flight> flight : flights.entrySet()) {
      if (flight.getValue().limit().hasPassed()) {
        flight.getKey().cancel();
      }
      patient &= !flight.getValue().patient();
    }
    if (flights.size() >= MOST_IN_FLIGHT) {
      return () -> {};
    }
    Call call = client.newPoll();
    Flight flight = new Flight(clock.now(), clock.after(patient ? PATIENT_LIMIT : LIMIT), patient);
    flights.put(call, flight);
    return () -> poll(call, flight);
  }

  private void poll(Call call, Flight flight) {
    Document document;
    try {
      document = client.execute(call);
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      // The error is how Java says that the node has no pid left for one of okhttp's threads.
      failed(
          flight,
          flight.limit().hasPassed()
              ? "no whole reply in " + Text.duration(clock.now().since(flight.sent()))
              : Text.reason(e));
      return;
    } finally {
      flights.remove(call);
    }
    synchronized (delivery) {
      if (isNewest(flight)) {
        outage.up();
      }
      health =
          new PollHealth(
              health.successes() + 1,
              health.failures(),
              clock.wallTime(),
              outage.problem().orElse(null));
      if (!stopped && !flight.sent().isBefore(newestDelivered)) {
        newestDelivered = flight.sent();
        listener.polled(document, flight.sent());
      }
    }
  }

  private void failed(Flight flight, String reason) {
    synchronized (delivery) {
      if (!stopped) {
        if (isNewest(flight)) {
          outage.down(reason);
        }
        health =
            new PollHealth(
                health.successes(),
                health.failures() + 1,
                health.lastSuccess(),
                outage.problem().orElse(null));
        listener.pollFailed();
      }
    }
  }

  private boolean isNewest(Flight flight) {
    newestHeard = newestHeard.orLater(flight.sent());
    return newestHeard.equals(flight.sent());
  }
}
