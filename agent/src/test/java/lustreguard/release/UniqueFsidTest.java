package lustreguard.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import lustreguard.inventory.FileSystem;
import lustreguard.linux.Device;
import lustreguard.linux.Mount;
import lustreguard.linux.MountInfo;
import lustreguard.testing.InMemory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A second client of the file system, whose mount has a device number of its own. */
class UniqueFsidTest {
  private static final Device SECOND = new Device(0, 777);

  private VirtualAgent vm;
  private Path secondClient;
  private Mount first;
  private Mount second;

  @BeforeEach
  void mountTwice(@TempDir(factory = InMemory.class) Path root) throws IOException {
    vm = new VirtualAgent(root, "2.15");
    first = vm.node.mounts.stream().filter(Mount::isLustre).findFirst().orElseThrow();
    second = mount("/second", "lustre " + first.source());
    secondClient =
        Files.createDirectory(root.resolve("sys/fs/lustre/llite/lustrefs-ffff000000000002"));
    vm.start().runTo(0.5);
  }

  private Mount mount(String point, String typeAndSource) {
    String line =
        "900 %d %s / %s rw - %s rw\n".formatted(first.parentId(), SECOND, point, typeAndSource);
    vm.node.mounts.addAll(MountInfo.parse(line.getBytes(UTF_8)));
    return vm.node.mounts.get(vm.node.mounts.size() - 1);
  }

  private FileSystem readInventory() {
    vm.loop.tell(() -> vm.agent.readInventory(vm.loop.now()));
    vm.runTo(vm.loop.now().nanos() / 1e9 + 1);
    assertThat(vm.agent.guarded()).hasSize(1);
    return vm.agent.guarded().get(0);
  }

  @Test
  void aDetachedClientsDeviceIsKeptEvenThroughARestart() {
    vm.node.mounts.remove(second);
    assertThat(readInventory().devices()).containsExactly(first.device(), SECOND);
    vm.start();
    assertThat(readInventory().devices()).containsExactly(first.device(), SECOND);
  }

  @Test
  void itIsDroppedWithItsClient() throws IOException {
    vm.node.mounts.remove(second);
    Files.delete(secondClient);
    assertThat(readInventory().devices()).containsExactly(first.device());
  }

  @Test
  void itIsDroppedWhenAnotherFileSystemHasTheNumber() {
    vm.node.mounts.remove(second);
    mount("/scratch", "tmpfs scratch");
    assertThat(readInventory().devices()).containsExactly(first.device());
  }

  @Test
  void theOpenFilesOfBothAreWrittenFirst() {
    vm.fill(600);
    vm.preemptAt(31);
    vm.runTo(2);
    assertThat(vm.node.deeds).filteredOn("start writing"::equals).hasSize(2);
  }
}
