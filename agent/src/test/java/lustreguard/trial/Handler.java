package lustreguard.trial;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** What guards the node: the spec and the blobs of a checkout, or nothing. */
record Handler(String name, Optional<Path> checkout) {
  static final Handler THIS = new Handler("this", Optional.of(Host.PROJECT));
  static final Handler NONE = new Handler("none", Optional.empty());

  static Handler named(String name) {
    return switch (name) {
      case "this" -> THIS;
      case "none" -> NONE;
      default -> new Handler(name, Optional.of(Path.of(name).toAbsolutePath()));
    };
  }

  void requirePackaged() {
    if (checkout.filter(path -> !Files.isDirectory(path.resolve("blobs"))).isPresent()) {
      throw new Failure(checkout.get() + " has no blobs/. Run its scripts/package.");
    }
  }
}
