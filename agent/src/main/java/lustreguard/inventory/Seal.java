package lustreguard.inventory;

import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import lustreguard.linux.Device;
import lustreguard.linux.KernelText;
import lustreguard.linux.Mount;
import lustreguard.state.SavedFileSystem;

/**
 * The name of the empty mount that takes a file system's place. It says what it replaced, so that
 * even an agent with no saved state knows. The source is in hex, or a script that looks for it in
 * the mount table would take the seal for the mount.
 */
public final class Seal {
  private static final Pattern FORM =
      Pattern.compile(Mount.SEAL + "\\|([^|]*)\\|([0-9]{1,4}:[0-9]{1,7})\\|((?:[0-9a-f]{2})*+)");

  private Seal() {}

  public static String sourceFor(FileSystem fileSystem) {
    return String.join(
        "|",
        Mount.SEAL,
        fileSystem.type(),
        fileSystem.device().map(Device::toString).orElse("0:0"),
        HexFormat.of().formatHex(KernelText.encode(fileSystem.source())));
  }

  static boolean replacesLustre(Mount mount) {
    return mount.isSeal() && mount.source().startsWith(Mount.SEAL + "|" + Mount.LUSTRE + "|");
  }

  /** Empty for Lustre too, whose clients sysfs shows. */
  static Optional<FileSystem> behind(Mount seal) {
    Matcher fields = FORM.matcher(seal.source());
    if (!seal.isSeal() || !fields.matches() || fields.group(1).equals(Mount.LUSTRE)) {
      return Optional.empty();
    }
    String source = KernelText.decode(HexFormat.of().parseHex(fields.group(3)));
    return Optional.of(
        FileSystem.of(
            new SavedFileSystem(
                fields.group(1),
                "",
                fields.group(2),
                List.of(source),
                List.of(seal.point()),
                List.of(),
                List.of(),
                List.of(),
                false)));
  }
}
