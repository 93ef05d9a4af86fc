package lustreguard.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.PriorityQueue;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import lustreguard.time.Clock;
import lustreguard.time.Moment;
import lustreguard.time.Tick;
import lustreguard.work.Call;
import lustreguard.work.Calls;
import lustreguard.work.Machine;

/**
 * Takes the place of the clock, the loop and the workers. A call is made some time after it was
 * started, and answered some time after that, so every observation is stale when it arrives.
 */
public final class VirtualLoop implements Calls, Clock {
  private static final Instant BOOT = Instant.parse("2026-01-01T00:00:00Z");
  private static final int MOST_STEPS = 200_000;
  private static final Duration UNBLOCKED_WITHIN = Duration.ofMillis(200);

  /** Thrown by a call that cannot go on until the condition holds, before it has any effect. */
  public static final class Blocked extends Error {
    private final transient BooleanSupplier until;

    public Blocked(BooleanSupplier until) {
      super(null, null, false, false);
      this.until = until;
    }

    public static Blocked forEver() {
      return new Blocked(null);
    }
  }

  private record Step(long nanos, long order, Runnable action) implements Comparable<Step> {
    @Override
    public int compareTo(Step other) {
      return nanos == other.nanos
          ? Long.compare(order, other.order)
          : Long.compare(nanos, other.nanos);
    }
  }

  private final PriorityQueue<Step> steps = new PriorityQueue<>();
  private final LongSupplier latency;
  private long nanos;
  private long order;
  private int taken;
  private Machine machine;
  private Moment alarm;

  /** Takes the source of each delay, in nanoseconds. */
  public VirtualLoop(LongSupplier latency) {
    this.latency = latency;
  }

  @Override
  public Moment now() {
    return new Moment(nanos);
  }

  @Override
  public Instant wallTime() {
    return BOOT.plusNanos(nanos);
  }

  /** With null, the process has died: its calls are never made or answered. */
  public void drive(Machine driven) {
    machine = driven;
    turn();
  }

  public void after(Duration delay, Runnable action) {
    schedule(delay.toNanos(), action);
  }

  private void schedule(long delay, Runnable action) {
    steps.add(new Step(nanos + delay, order++, action));
  }

  @Override
  public <T> Call<T> start(Lane lane, Callable<T> action) {
    Call<T> call = new Call<>(now());
    Machine owner = machine;
    schedule(latency.getAsLong(), () -> perform(owner, call, action));
    return call;
  }

  private <T> void perform(Machine owner, Call<T> call, Callable<T> action) {
    if (machine != owner) {
      return;
    }
    try {
      Runnable delivery = call.perform(() -> withoutHidingBugs(action));
      schedule(latency.getAsLong(), () -> tell(delivery));
    } catch (Blocked blocked) {
      if (blocked.until != null) {
        when(blocked.until, () -> perform(owner, call, action));
      }
    }
  }

  /** The real loop takes any exception for a failed call, but the model throws only IOException. */
  private static <T> T withoutHidingBugs(Callable<T> action) throws Exception {
    try {
      return action.call();
    } catch (RuntimeException bug) {
      throw new AssertionError(bug);
    }
  }

  private void when(BooleanSupplier condition, Runnable action) {
    after(UNBLOCKED_WITHIN, condition.getAsBoolean() ? action : () -> when(condition, action));
  }

  public void tell(Runnable input) {
    input.run();
    turn();
  }

  private void turn() {
    alarm = null;
    if (machine != null) {
      Tick tick = new Tick(this);
      machine.advance(tick);
      alarm = tick.alarm().orElse(null);
    }
  }

  /** Since the boot. */
  public double second() {
    return nanos / 1e9;
  }

  public void runTo(double second) {
    runUntil(() -> false, now().until(new Moment((long) (second * 1e9))));
  }

  /** When the condition came to hold. If it never does, the test fails with that history. */
  public double secondOf(BooleanSupplier condition, Supplier<String> history) {
    assertThat(runUntil(condition, Duration.ofMinutes(3))).as(history).isTrue();
    return second();
  }

  /** Returns whether the condition held before that much time had passed. */
  public boolean runUntil(BooleanSupplier condition, Duration limit) {
    long end = nanos + limit.toNanos();
    while (!condition.getAsBoolean()) {
      if (++taken > MOST_STEPS) {
        throw new AssertionError("the agent is spinning");
      }
      long next = steps.isEmpty() ? Long.MAX_VALUE : steps.peek().nanos;
      boolean alarmIsFirst = alarm != null && alarm.nanos() < next;
      next = alarmIsFirst ? alarm.nanos() : next;
      if (next > end) {
        nanos = end;
        return false;
      }
      nanos = Math.max(nanos, next);
      if (alarmIsFirst) {
        turn();
      } else {
        steps.remove().action.run();
      }
    }
    return true;
  }
}
