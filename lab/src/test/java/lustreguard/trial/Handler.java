package lustreguard.trial;

import java.nio.file.Path;
import java.util.Optional;

/** What guards the node: the agent in a checkout's blobs, or nothing. */
record Handler(String name, Optional<Path> checkout) {
  static final Handler THIS = new Handler("this", Optional.of(Host.PROJECT));
  static final Handler NONE = new Handler("none", Optional.empty());

  static Handler named(String name) {
    Path checkout = Path.of(name).toAbsolutePath().normalize();
    return switch (name) {
      case "this" -> THIS;
      case "none" -> NONE;
      default -> new Handler(String.valueOf(checkout.getFileName()), Optional.of(checkout));
    };
  }

  /** The agent without a Java runtime. */
  Optional<Path> tarball() {
    return checkout.map(
        path ->
            Host.names(path.resolve("blobs")).stream()
                .filter(blob -> blob.endsWith("-no-runtime.tar.gz"))
                .map(path.resolve("blobs")::resolve)
                .findFirst()
                .orElseThrow(() -> new Failure(path + " has no blobs. Run its scripts/package.")));
  }
}
