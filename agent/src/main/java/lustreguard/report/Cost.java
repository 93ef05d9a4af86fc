package lustreguard.report;

import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import lustreguard.record.SaveFate;

/**
 * What the interruptions cost, in the node-hours that their jobs had run.
 *
 * @param unknownNodeHours of the jobs whose end no node saw
 * @param untimed how many interruptions have no running time, and so are in no sum
 */
record Cost(
    double savedNodeHours,
    double unsavedNodeHours,
    double unknownNodeHours,
    int untimed,
    List<SizeRate> sizes) {
  static final double MILLIS_EACH_HOUR = 3_600_000;

  static Cost of(List<HitJob> jobs, List<SizeRate> sizes) {
    double saved = 0;
    double unsaved = 0;
    double unknown = 0;
    int untimed = 0;
    for (HitJob job : jobs) {
      for (Interruption each : job.interruptions()) {
        OptionalDouble hours = each.nodeHours();
        SaveFate fate = each.fate().orElse(null);
        if (hours.isEmpty()) {
          untimed++;
        } else if (fate == SaveFate.SAVED) {
          saved += hours.getAsDouble();
        } else if (fate != null || each.exits().stream().anyMatch(one -> one.fate().isSilent())) {
          unsaved += hours.getAsDouble();
        } else {
          unknown += hours.getAsDouble();
        }
      }
    }
    return new Cost(saved, unsaved, unknown, untimed, sizes);
  }

  /** A sentence, if any job has a running time. */
  Optional<String> ofJobs() {
    return Optional.of(
            "Interrupted jobs had run for "
                + Words.figure(unsavedNodeHours)
                + " node-hours that they did not save, and "
                + Words.figure(savedNodeHours)
                + " that they did."
                + (unknownNodeHours == 0
                    ? ""
                    : " Of " + Words.figure(unknownNodeHours) + " more, that is not known.")
                + (untimed == 0
                    ? ""
                    : " That leaves out "
                        + Words.count(untimed, "interruption")
                        + " with no running time."))
        .filter(words -> savedNodeHours + unsavedNodeHours + unknownNodeHours > 0);
  }
}
