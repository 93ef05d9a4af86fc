package lustreguard.bench;

import lustreguard.testing.Node;

/** The kernel's counters for the threads that an agent has now. */
record Usage(long nanoTime, double residentMb, long cpuNanos, long wakeUps) {
  static Usage of(Node node) {
    String process = "/proc/" + node.agent().pid();
    return new Usage(
        System.nanoTime(),
        sum(node, "awk '/^VmRSS/ { print $2 }' " + process + "/status") * 1024 / 1e6,
        sum(node, "cat " + process + "/task/*/schedstat 2>/dev/null | cut -d ' ' -f 1 || :"),
        sum(
            node,
            "cat "
                + process
                + "/task/*/status 2>/dev/null | awk '/^voluntary/ { print $2 }' || :"));
  }

  /** With the threads that have ended, but only in steps of 10 ms. */
  static double cpuSeconds(Node node) {
    return sum(node, "awk '{ print $14 + $15 }' /proc/" + node.agent().pid() + "/stat") / 100.0;
  }

  static long threads(Node node) {
    return sum(node, "awk '/^Threads/ { print $2 }' /proc/" + node.agent().pid() + "/status");
  }

  String since(Usage before) {
    double nanos = nanoTime - before.nanoTime;
    return "%.1f MB resident, %.3f%% of a core, %.1f wake-ups a second"
        .formatted(
            residentMb,
            100 * (cpuNanos - before.cpuNanos) / nanos,
            1e9 * (wakeUps - before.wakeUps) / nanos);
  }

  private static long sum(Node node, String command) {
    return node.box.sh(command).lines().mapToLong(Long::parseLong).sum();
  }
}
