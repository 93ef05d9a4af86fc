package lustreguard.inventory;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import lustreguard.linux.Device;
import lustreguard.linux.Mount;
import lustreguard.linux.MountInfo;
import lustreguard.linux.MountTable;
import lustreguard.linux.Namespace;
import lustreguard.testing.Fixtures;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The mount table of a node that the spec's scripts set up, as {@code scripts/trial} captured it.
 */
class CapturedMountsTest {
  @ParameterizedTest
  @CsvSource({"2.15, false", "2.15, true", "2.17, false", "2.17, true"})
  void theInstalledMountAloneIsGuarded(String version, boolean mountIsSet) {
    String captured = Fixtures.resource("lustre/" + version + "/installed/mountinfo.txt");
    MountTable own =
        new MountTable(
            new Namespace("mnt:[1]", "", Optional.empty()),
            MountInfo.parse(captured.getBytes(UTF_8)));
    Selection selection = new Selection(mountIsSet ? List.of("/lustre") : List.of(), List.of());

    List<Mount> guarded = selection.among(MountTables.ownOnly(own), List.of());

    assertThat(guarded).extracting(Mount::point).containsExactly("/lustre");
    assertThat(FileSystem.unseen(guarded.get(0)).name()).isEqualTo("lustrefs");
    assertThat(guarded.get(0).device()).isEqualTo(new Device(1296, 295330));
  }
}
