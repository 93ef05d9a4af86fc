package lustreguard.flush;

import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import lustreguard.inventory.Attachment;
import lustreguard.linux.Device;
import lustreguard.lustre.Parameter;
import lustreguard.node.Kernel;
import lustreguard.pacing.Pacing;
import lustreguard.tuning.Tuning;
import lustreguard.work.Call;
import lustreguard.work.Calls;

/** Everything that the flush can ask for. It changes Lustre's parameters only through tuning. */
public record FlushActions(Calls calls, Kernel kernel, Tuning tuning, Pacing pacing) {
  /** For a worker, since it blocks. Gives the number of objects that are still locked. */
  long dropLocks(String target) throws IOException {
    kernel.dropLocks(target);
    return Parameter.number(kernel.read(target, Parameter.LOCKED_OBJECTS));
  }

  Call<Boolean> sync(Attachment attachment) {
    return start(() -> kernel.sync(attachment.namespace(), attachment.mount()));
  }

  void writeOpenFiles(Device device, BooleanSupplier goOn) {
    start(
        () -> {
          kernel.writeOpenFiles(device, goOn);
          return true;
        });
  }

  private <T> Call<T> start(Callable<T> action) {
    return calls.start(Calls.Lane.SIDE, action);
  }
}
