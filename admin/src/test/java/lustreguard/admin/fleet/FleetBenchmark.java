package lustreguard.admin.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static lustreguard.admin.fleet.Resources.arrayTags;
import static lustreguard.admin.fleet.Resources.instance;
import static lustreguard.admin.fleet.Resources.notified;
import static lustreguard.admin.fleet.Resources.properties;
import static lustreguard.admin.fleet.Resources.uniformSet;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import lustreguard.admin.fleet.arm.Pace;
import lustreguard.command.CommandLines;

/** Times whole audits of a large fleet, each in a new JVM. Run it with scripts/bench-fleet. */
public final class FleetBenchmark {
  private static final int SETS = 200;
  private static final int INSTANCES = 100;
  private static final int RUNS = 5;
  private static final Duration LATENCY = Duration.ofMillis(100);
  private static final double TARGET_SECONDS = 15;

  private FleetBenchmark() {}

  /** The command line as it ships, but for the credential. */
  public static final class Client {
    private Client() {}

    public static void main(String[] arguments) {
      Surroundings surroundings =
          new Surroundings(target -> Operator.FIXED, System.in, false, Pace.USUAL);
      int status =
          CommandLines.configure(FleetCommand.commandLine(surroundings)).execute(arguments);
      // Unlike the time on the clock, this hardly depends on what else the machine is doing.
      Duration cpu = ProcessHandle.current().info().totalCpuDuration().orElseThrow();
      System.err.printf("%.1f s of CPU in the client, ", cpu.toMillis() / 1e3);
      System.exit(status);
    }
  }

  public static void main(String[] arguments) throws IOException, InterruptedException {
    double[] seconds = new double[RUNS];
    try (FakeArm arm = new FakeArm()) {
      int bytes = populate(arm);
      arm.latency = LATENCY;
      System.out.printf(
          "%d scale sets of %d instances, %d bytes each, %d to a page, %d ms a reply%n",
          SETS, INSTANCES, bytes, arm.pageSize, LATENCY.toMillis());
      for (int run = 0; run < RUNS; run++) {
        System.out.printf("run %d: ", run + 1);
        seconds[run] = audit(arm);
        System.out.printf("%.1f s on the clock%n", seconds[run]);
      }
      System.out.printf(
          "%d requests a run, at most %d at once%n",
          arm.calls(".*").size() / RUNS, arm.mostInFlight());
    }
    Arrays.sort(seconds);
    double median = seconds[RUNS / 2];
    System.out.printf("median: %.1f s (target: under %.0f s)%n", median, TARGET_SECONDS);
    System.exit(median < TARGET_SECONDS ? 0 : 1);
  }

  /** Returns the size of an instance, padded with the profiles that the SDK parses in real ones. */
  private static int populate(FakeArm arm) throws IOException {
    ObjectNode profiles;
    try (InputStream in =
        FleetBenchmark.class.getResourceAsStream("/fleet/instance-properties.json")) {
      profiles = (ObjectNode) new ObjectMapper().readTree(in);
    }
    int bytes = 0;
    for (int index = 0; index < SETS; index++) {
      ObjectNode set =
          notified(uniformSet("hpc" + index, arrayTags("cluster" + index / 10, "hpc")));
      arm.add(set);
      for (int number = 0; number < INSTANCES; number++) {
        ObjectNode instance = instance(set, number).set("tags", set.path("tags"));
        properties(instance).setAll(profiles);
        arm.add(instance);
        bytes = instance.toString().length();
      }
    }
    return bytes;
  }

  private static double audit(FakeArm arm) throws IOException, InterruptedException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    // The options are those of bin/lustre-guard-admin.
    List<String> command =
        new ArrayList<>(List.of(java, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), Client.class.getName()));
    command.addAll(
        List.of("audit", "--subscription", Resources.SUBSCRIPTION, "--endpoint", arm.url()));
    long start = System.nanoTime();
    Process client = new ProcessBuilder(command).redirectError(Redirect.INHERIT).start();
    String output = new String(client.getInputStream().readAllBytes(), UTF_8);
    if (client.waitFor() != 0 || !output.contains(SETS * INSTANCES + " nodes, 0 gaps.")) {
      throw new IllegalStateException("the audit went wrong:\n" + output);
    }
    return (System.nanoTime() - start) / 1e9;
  }
}
