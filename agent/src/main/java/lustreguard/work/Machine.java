package lustreguard.work;

import lustreguard.time.Tick;

/** Decisions. A turn never blocks, reads no clock and touches nothing outside: it starts calls. */
@FunctionalInterface
public interface Machine {
  /** May be called at any time, and as often as anybody likes. */
  void advance(Tick tick);
}
