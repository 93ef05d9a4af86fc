package lustreguard.inventory;

import java.util.List;
import java.util.Map;
import java.util.Set;
import lustreguard.linux.Mount;
import lustreguard.lustre.Client;

/**
 * The mounts that have a guarded file system's name and device, as every Managed Lustre file system
 * has, but are not guarded.
 *
 * @param instances the client of each mount, where it could be found out
 */
public record UnguardedMounts(Set<String> sources, Map<Mount, String> instances) {
  static final UnguardedMounts NONE = new UnguardedMounts(Set.of(), Map.of());

  /** The clients that are not known to be spared. */
  List<Client> without(List<Client> sameName) {
    List<Client> rest =
        sameName.stream().filter(client -> !instances.containsValue(client.instance())).toList();
    // Each source is at least one client, so if no more are left, none of them is guarded.
    return rest.size() <= unidentified() ? List.of() : rest;
  }

  /** How many sources have a client that cannot be told from the guarded ones. */
  public long unidentified() {
    return sources.size() - instances.keySet().stream().map(Mount::source).distinct().count();
  }
}
