package lustreguard.events;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Tells an Azure VM from any other machine, without touching the network. */
public final class AzureVm {
  public static final Path ASSET_TAG_FILE = Path.of("/sys/class/dmi/id/chassis_asset_tag");

  // The vendor and product strings would match any Hyper-V guest.
  private static final String ASSET_TAG = "7783-7084-3265-9085-8269-3286-77";

  private AzureVm() {}

  public static boolean isIdentifiedBy(Path assetTagFile) {
    try {
      return Files.readString(assetTagFile).strip().equals(ASSET_TAG);
    } catch (IOException e) {
      return false;
    }
  }
}
