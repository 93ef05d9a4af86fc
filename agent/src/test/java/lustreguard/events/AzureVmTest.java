package lustreguard.events;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AzureVmTest {
  @Test
  void onlyAzuresAssetTagCounts(@TempDir Path directory) throws IOException {
    Path tag = directory.resolve("chassis_asset_tag");
    assertThat(AzureVm.isIdentifiedBy(tag)).isFalse();
    assertThat(AzureVm.isIdentifiedBy(Files.writeString(tag, "Microsoft Corporation\n"))).isFalse();
    assertThat(AzureVm.isIdentifiedBy(Files.writeString(tag, "7783-7084-3265-9085-8269-3286-77\n")))
        .isTrue();
  }
}
