package lustreguard.simulation;

import java.util.ArrayList;
import java.util.List;
import lustreguard.linux.Mount;

/** One mount in the model's kernel. It lives while it is attached, held or under an overlay. */
final class ModelMount {
  final int id;
  final Superblock superblock;
  final ModelNamespace namespace;
  final List<ModelMount> layers = new ArrayList<>();
  String point;
  ModelMount parent;

  /** The host's mount that it is a copy of, in a namespace that follows the host's. */
  ModelMount master;

  boolean attached = true;
  boolean locked;

  ModelMount(
      int id, Superblock superblock, ModelNamespace namespace, ModelMount parent, String point) {
    this.id = id;
    this.superblock = superblock;
    this.namespace = namespace;
    this.parent = parent;
    this.point = point;
  }

  boolean isBelow(ModelMount above) {
    return parent != null && (parent == above || parent.isBelow(above));
  }

  boolean keepsGuarded() {
    return superblock.guarded || layers.stream().anyMatch(ModelMount::keepsGuarded);
  }

  Mount line() {
    return new Mount(
        id,
        parent == null ? 0 : parent.id,
        superblock.device,
        "/",
        point,
        "rw",
        false,
        superblock.type,
        superblock.source,
        superblock.options);
  }
}
