package lustreguard.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import lustreguard.linux.Disposition;
import lustreguard.linux.ProcessId;
import lustreguard.linux.ProcessInfo;
import lustreguard.linux.SignalTarget;
import lustreguard.lustre.LustreFiles;
import lustreguard.node.DryRunKernel;
import lustreguard.node.Holder;
import lustreguard.node.Kernel;
import lustreguard.node.LinuxKernel;
import lustreguard.node.Role;
import lustreguard.testing.InMemory;
import lustreguard.time.Clock;
import lustreguard.work.ThreadPools;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DryRunKernelTest {
  @Test
  void aDryRunSeesEveryTargetButARehearsalOnlyAFew(@TempDir(factory = InMemory.class) Path root)
      throws IOException {
    FakeLustreNode node = new FakeLustreNode(root, "2.17/installed");
    for (int index = 2; index < 64; index++) {
      node.addOst("OST%04x".formatted(index), 0);
    }
    assertThat(targetsOf(new DryRunKernel(node))).hasSize(65);
    assertThat(targetsOf(DryRunKernel.forWarmUp(node, List.of())))
        .containsExactly(node.target("OST0000"), node.target("OST0001"), node.target("MDT0000"));
  }

  @Test
  void aRehearsalsHoldersDieOfSigterm(@TempDir(factory = InMemory.class) Path root)
      throws IOException {
    ProcessId id = new ProcessId(Integer.MAX_VALUE, -1);
    Holder holder = new Holder(new ProcessInfo(id, 1, 0, "nobody", false), "", "", Role.ORDINARY);
    Kernel real = new LinuxKernel(ThreadPools.start(Clock.SYSTEM), new LustreFiles(root), null);
    assertThat(real.signalTargets(List.of(id), 15).get(id)).isEqualTo(SignalTarget.ENDED);
    assertThat(
            DryRunKernel.forWarmUp(real, List.of(holder))
                .signalTargets(List.of(id), 15)
                .get(id)
                .disposition())
        .isEqualTo(Disposition.DEFAULT);
  }

  private static List<String> targetsOf(Kernel kernel) throws IOException {
    return kernel.lustreClients().stream().flatMap(client -> client.targets().stream()).toList();
  }
}
