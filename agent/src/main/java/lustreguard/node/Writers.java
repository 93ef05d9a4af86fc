package lustreguard.node;

import java.util.List;

/**
 * What a search of every process for its written files found.
 *
 * @param isCut some had more files than are listed
 * @param isWhole every process answered in time
 */
public record Writers(List<Writer> all, boolean isCut, boolean isWhole) {
  public static final Writers NONE = new Writers(List.of(), false, true);
}
