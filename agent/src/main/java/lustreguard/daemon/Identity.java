package lustreguard.daemon;

import java.util.Optional;
import java.util.function.Supplier;
import lustreguard.events.Instance;
import lustreguard.record.EventRecord;
import org.jspecify.annotations.Nullable;

/** Which node this is, as far as that is known by now. Any thread may ask, and none waits. */
public final class Identity {
  private final Supplier<String> nodeName;
  private final String bootId;
  private volatile @Nullable Instance instance;

  public Identity(Supplier<String> nodeName, String bootId) {
    this.nodeName = nodeName;
    this.bootId = bootId;
  }

  public void learn(Instance answer) {
    instance = answer;
  }

  /** Empty until the metadata service has answered. */
  public Optional<Instance> instance() {
    return Optional.ofNullable(instance);
  }

  public EventRecord.NodeNames describe(String vmName) {
    Instance known = instance;
    return known == null
        ? new EventRecord.NodeNames(vmName, nodeName.get(), "", "", "", "", bootId)
        : new EventRecord.NodeNames(
            vmName,
            nodeName.get(),
            known.id(),
            known.size(),
            known.cluster(),
            known.nodeArray(),
            bootId);
  }
}
