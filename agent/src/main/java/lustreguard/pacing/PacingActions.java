package lustreguard.pacing;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import lustreguard.lustre.Parameter;
import lustreguard.lustre.WriteStats;
import lustreguard.node.Kernel;
import lustreguard.time.Clock;
import lustreguard.time.Moment;
import lustreguard.work.Call;
import lustreguard.work.Calls;

/** Everything that pacing can ask for. No reading asks a server. */
public record PacingActions(Calls calls, Kernel kernel, Clock clock) {
  /** With less than this unwritten, nobody is writing fast enough to measure. */
  static final long WRITING = 512 << 10;

  /** Reads the targets' statistics too if asked to, or if it finds that somebody is writing. */
  Call<DirtySample> sample(List<String> targets, boolean withStats) {
    return calls.start(
        Calls.Lane.SIDE,
        () -> {
          Moment at = clock.now();
          Map<String, DirtySample.Dirty> dirty = new LinkedHashMap<>();
          int counted = 0;
          long total = 0;
          for (String target : targets) {
            long bytes = Parameter.number(kernel.read(target, Parameter.UNWRITTEN_BYTES));
            counted += bytes < 0 ? 0 : 1;
            if (bytes > 0) {
              total += bytes;
              long limit =
                  bytes < WRITING
                      ? -1
                      : Parameter.number(kernel.read(target, Parameter.MAX_DIRTY_MB));
              dirty.put(
                  target, new DirtySample.Dirty(bytes, limit > 0 ? limit << 20 : Long.MAX_VALUE));
            }
          }
          return new DirtySample(
              at,
              dirty,
              withStats || total >= WRITING ? written(targets) : Optional.empty(),
              counted);
        });
  }

  private Optional<WriteStats> written(List<String> targets) {
    WriteStats sum = WriteStats.NONE;
    for (String target : targets) {
      Optional<WriteStats> own = kernel.lustreWrites(target);
      if (own.isEmpty()) {
        return own;
      }
      sum = sum.plus(own.get());
    }
    return Optional.of(sum);
  }
}
