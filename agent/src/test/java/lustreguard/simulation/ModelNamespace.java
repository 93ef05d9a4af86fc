package lustreguard.simulation;

import java.util.Optional;
import lustreguard.linux.Namespace;

/** One mount namespace in the model's kernel. */
final class ModelNamespace {
  final Namespace identity;
  ModelMount root;
  boolean pinned;
  boolean ended;

  ModelNamespace(int number) {
    identity =
        new Namespace("mnt:[" + number + "]", number == 0 ? "" : "/proc/handle", Optional.empty());
  }
}
