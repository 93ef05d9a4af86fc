package lustreguard.record;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Properties;

/** The product's version, from the copy of project.ini that the build puts in the jar. */
public final class Version {
  private static final String CURRENT = read();

  private Version() {}

  public static String current() {
    return CURRENT;
  }

  private static String read() {
    try (InputStream in = Version.class.getResourceAsStream("/lustreguard/project.ini")) {
      Properties project = new Properties();
      project.load(requireNonNull(in, "the jar lacks project.ini"));
      return requireNonNull(project.getProperty("version"), "project.ini has no version").strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
