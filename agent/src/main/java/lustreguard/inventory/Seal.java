package lustreguard.inventory;

import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import lustreguard.linux.Device;
import lustreguard.linux.KernelText;
import lustreguard.linux.Mount;
import lustreguard.linux.MountTable;
import lustreguard.lustre.Client;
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

  /** What the seals in a table replaced, each with all its mount points. */
  static Collection<FileSystem> behindAll(MountTable table) {
    Map<String, FileSystem> byName = new LinkedHashMap<>();
    for (Mount mount : table.mounts()) {
      if (mount.isSeal()) {
        behind(mount)
            .ifPresent(found -> byName.merge(mount.source(), found, FileSystem::withMountsOf));
      }
    }
    return byName.values();
  }

  static Optional<FileSystem> behind(Mount seal) {
    Matcher fields = FORM.matcher(seal.source());
    if (!seal.isSeal() || !fields.matches()) {
      return Optional.empty();
    }
    String source = KernelText.decode(HexFormat.of().parseHex(fields.group(3)));
    if (!fields.group(1).equals(Mount.LUSTRE)) {
      return Optional.of(replaced(seal, fields, "", List.of(source)));
    }
    // One that was never seen mounted has only its name there, which sysfs gives too.
    List<String> sources = List.of(source.split(" ", -1));
    return Client.nameIn(sources.get(0)).map(name -> replaced(seal, fields, name, sources));
  }

  private static FileSystem replaced(
      Mount seal, Matcher fields, String name, List<String> sources) {
    return FileSystem.of(
        new SavedFileSystem(
            fields.group(1),
            name,
            fields.group(2),
            List.of(),
            sources,
            List.of(seal.point()),
            List.of(),
            List.of(),
            List.of(),
            false));
  }
}
