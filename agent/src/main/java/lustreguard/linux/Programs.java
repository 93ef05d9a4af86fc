package lustreguard.linux;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.util.Arrays;

/** Finds the system's programs whatever the caller's PATH, which jetpack's hooks may not have. */
public final class Programs {
  private static final String STANDARD =
      "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

  private Programs() {}

  /** The caller's absolute directories, then the standard ones. */
  public static String searchPath() {
    return Arrays.stream(
            (requireNonNullElse(System.getenv("PATH"), "") + ":" + STANDARD).split(":"))
        .filter(directory -> directory.startsWith("/"))
        .distinct()
        .collect(joining(":"));
  }

  public static String find(String name) throws IOException {
    return Arrays.stream(searchPath().split(":"))
        .map(directory -> new File(directory, name))
        .filter(File::canExecute)
        .findFirst()
        .orElseThrow(() -> new IOException(name + " is not installed"))
        .toString();
  }
}
