package lustreguard.linux;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Walks from a process up to its eldest known ancestor. */
public final class Ancestry {
  // Parents are read at different times, so a reused pid can close a circle.
  private static final int DEEPEST = 1000;

  private Ancestry() {}

  /** The process, its parent, and so on. */
  public static <T> List<T> of(T process, Function<T, @Nullable T> parentOf) {
    List<T> line = new ArrayList<>();
    for (T next = process; next != null && line.size() < DEEPEST; next = parentOf.apply(next)) {
      line.add(next);
    }
    return line;
  }
}
