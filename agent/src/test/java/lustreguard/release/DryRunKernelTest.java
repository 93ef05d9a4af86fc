package lustreguard.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import lustreguard.kernel.DryRunKernel;
import lustreguard.kernel.Kernel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DryRunKernelTest {
  @Test
  void aDryRunSeesEveryTargetButARehearsalOnlyAFew(@TempDir Path root) throws IOException {
    FakeLustreNode node = new FakeLustreNode(root, "2.17/installed");
    for (int index = 2; index < 64; index++) {
      node.addOst("OST%04x".formatted(index), 0);
    }
    assertThat(targetsOf(new DryRunKernel(node))).hasSize(65);
    assertThat(targetsOf(DryRunKernel.forRehearsal(node, List.of())))
        .containsExactly(node.target("OST0000"), node.target("OST0001"), node.target("MDT0000"));
  }

  private static List<String> targetsOf(Kernel kernel) throws IOException {
    return kernel.lustreClients().stream().flatMap(client -> client.targets().stream()).toList();
  }
}
