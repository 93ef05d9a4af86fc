package lustreguard.scheduler;

import java.util.List;

/**
 * A pending job that would start if one of the node's jobs were taken for finished.
 *
 * @param dependency as the scheduler takes it
 * @param beginEpochSecond its owner's earliest start; 0 for none, and -1 if that is not known
 * @param waitsFor the ids of those jobs
 */
public record Dependant(
    String id, String dependency, long beginEpochSecond, List<String> waitsFor) {
  /** Those that were found, and how many more could not be read or kept. */
  public record Search(List<Dependant> found, int leftOut) {}

  public Dependant {
    waitsFor = List.copyOf(waitsFor);
  }
}
