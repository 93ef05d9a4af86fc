package lustreguard.testing;

import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.IntConsumer;

/**
 * Shares out high device numbers among the tests that run side by side. A test gets its own by
 * taking all the lower ones for a moment, which would also take any that another test has just
 * freed. So each stays below all that are in use, and only one is at it at a time.
 */
final class RareDeviceNumbers {
  private static final int HIGHEST = 1000;
  private static final int LOWEST = 200;
  // More than the other tests have mounted at any time.
  private static final int APART = 100;

  private static final NavigableSet<Integer> IN_USE = new TreeSet<>();

  private RareDeviceNumbers() {}

  /** Has the stand-in mounted above that many fillers. Returns the count, to be given back. */
  static synchronized int take(IntConsumer mountAbove) {
    while (IN_USE.contains(LOWEST)) {
      try {
        RareDeviceNumbers.class.wait();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new AssertionError(e);
      }
    }
    int fillers = IN_USE.isEmpty() ? HIGHEST : IN_USE.first() - APART;
    mountAbove.accept(fillers);
    IN_USE.add(fillers);
    return fillers;
  }

  static synchronized void giveBack(int fillers) {
    IN_USE.remove(fillers);
    RareDeviceNumbers.class.notifyAll();
  }
}
