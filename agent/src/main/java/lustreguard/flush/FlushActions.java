package lustreguard.flush;

import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import lustreguard.inventory.Attachment;
import lustreguard.kernel.Kernel;
import lustreguard.linux.Device;
import lustreguard.lustre.Parameter;
import lustreguard.lustre.Target;
import lustreguard.work.Call;
import lustreguard.work.Calls;

/** Everything that the flush can ask for. Each method only starts a call. */
public record FlushActions(Calls calls, Kernel kernel) {
  /** Gives the target as it is afterwards. */
  Call<Target> dropLocks(String target) {
    return start(
        () -> {
          kernel.dropLocks(target);
          return kernel.lustreTarget(target);
        });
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

  Call<Long> readRpcLimit(String target) {
    return start(() -> Parameter.number(kernel.read(target, Parameter.RPCS_IN_FLIGHT)));
  }

  Call<Boolean> limitRpcs(String target, long limit) {
    return write(target, Parameter.RPCS_IN_FLIGHT, Long.toString(limit));
  }

  Call<Boolean> setActive(String target, boolean active) {
    return write(target, Parameter.ACTIVE, active ? "1" : "0");
  }

  private Call<Boolean> write(String target, Parameter parameter, String value) {
    return start(
        () -> {
          kernel.write(target, parameter, value);
          return true;
        });
  }

  private <T> Call<T> start(Callable<T> action) {
    return calls.start(Calls.Lane.SIDE, action);
  }
}
