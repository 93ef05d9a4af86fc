package lustreguard.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** One eviction with random holders, bystanders, faults and crashes, all drawn from the seed. */
public final class Chaos {
  private static final List<String> BYSTANDERS =
      List.of(
          "rest",
          "exec 3>$DIR/local; rest",
          "cd ${M}2; rest",
          "export -f rest; exec unshare -m bash -c rest",
          "py 'os.setuid(20003); rest()'");
  private static final List<FakeAzure.Fault> FAULTS =
      List.of(
          new FakeAzure.Fault(500, ""),
          new FakeAzure.Fault(429, ""),
          new FakeAzure.Fault(0, ""),
          new FakeAzure.Fault(-1, ""),
          new FakeAzure.Fault(200, "{\"Eve"),
          new FakeAzure.Fault(200, ""));

  private Chaos() {}

  /**
   * Throws on an early acknowledgement, a dead bystander or anything left held. Returns the
   * crashes.
   */
  public static int evict(long seed, Path launcher) throws InterruptedException {
    SplittableRandom random = new SplittableRandom(seed);
    try (Node node = new Node().use(launcher).withRareDeviceNumber()) {
      node.set("grace-preempt", random.nextInt(300) + "ms").set("spare-user", "20003");
      Witness otherProject = node.mount("lustre2");
      BYSTANDERS.stream().filter(script -> random.nextBoolean()).forEach(node::bystander);
      Arrays.stream(Hold.values())
          .filter(hold -> random.nextInt(5) == 0)
          .forEach(hold -> hold.start(node));
      node.azure.publish("Freeze");
      String foreign = node.azure.publish("Preempt", 30, List.of("other_1"));
      node.startAgent();

      random
          .ints(random.nextInt(4), 0, FAULTS.size())
          .forEach(fault -> node.azure.pollFaults.add(FAULTS.get(fault)));
      random
          .ints(random.nextInt(2), 0, 3)
          .forEach(fault -> node.azure.approvalFaults.add(FAULTS.get(fault)));
      String event = node.azure.publish("Preempt");
      Await.until(() -> node.azure.firstServed.containsKey(event), node::journal);
      int crashes = random.nextInt(3);
      for (int i = 0; i < crashes; i++) {
        // Short delays are the likelier, since most of the steps fall there.
        Thread.sleep(random.nextInt(1 + random.nextInt(400)));
        node.agent().crash();
        node.startAgent();
      }

      node.assertAcknowledged(event);
      assertThat(node.azure.approvals).doesNotContainKey(foreign);
      assertThat(otherProject.isGone()).isFalse();
      assertThat(node.box.start("touch $DIR/lustre/late").status())
          .as("the mount point is sealed:\n%s", node.journal())
          .isNotZero();
      return crashes;
    }
  }
}
