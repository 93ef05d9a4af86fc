package lustreguard.demo;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import lustreguard.linux.Host;
import lustreguard.linux.Processes;
import lustreguard.linux.Programs;
import lustreguard.linux.Subprocess;
import lustreguard.text.Failure;
import lustreguard.text.Text;
import lustreguard.time.Clock;

/** The private mount, PID and network namespaces, from which the demo can reach nothing else. */
public final class Sandbox {
  /** The flag by which the demo knows that it has been started again in there. */
  public static final String INSIDE = "--inside";

  private Sandbox() {}

  /** Returns the demo's exit status. */
  public static int runDemo(Path launcher, Clock clock) throws IOException, InterruptedException {
    if (!System.getProperty("os.name").equals("Linux")) {
      throw Failure.of("the demo needs Linux, for its namespaces; a VM or WSL 2 will do");
    }
    List<String> command =
        new ArrayList<>(
            List.of("--mount", "--pid", "--net", "--fork", "--mount-proc", "--kill-child"));
    if (!Host.isRoot()) {
      command.add("--map-root-user");
    }
    command.add(0, findUnshareThatWorks(command, clock));
    command.addAll(List.of(launcher.toString(), "demo", INSIDE));
    Process demo = new ProcessBuilder(command).directory(new File("/")).inheritIO().start();
    Runtime.getRuntime().addShutdownHook(new Thread(demo::destroyForcibly, "stop-demo"));
    return demo.waitFor() == 0 ? 0 : 1;
  }

  private static String findUnshareThatWorks(List<String> options, Clock clock) {
    try {
      String unshare = Programs.find("unshare");
      List<String> trial = new ArrayList<>(List.of(unshare));
      trial.addAll(options);
      trial.add("true");
      Subprocess.run(trial, Map.of(), clock.afterMillis(20_000)).orThrow("unshare");
      return unshare;
    } catch (IOException e) {
      throw Failure.of(
          "the demo needs private namespaces, and util-linux's unshare to make them. "
              + (Host.isRoot()
                  ? "In a container, it needs --privileged"
                  : "Run it with sudo, or allow unprivileged user namespaces")
              + " ("
              + Text.reason(e)
              + ")");
    }
  }

  /** Covers a directory that the demo can do without, and returns it. */
  static Path prepare(Path launcher, Clock clock) throws IOException {
    if (Processes.OWN_PID != 1) {
      throw Failure.usage(INSIDE + " is for the demo's own use");
    }
    Host.bringLoopbackUp();
    Path java = Path.of(System.getProperty("java.home"));
    Path scratch =
        Stream.of("/mnt", "/srv", "/media", "/tmp")
            .map(Path::of)
            .filter(
                place ->
                    Files.isDirectory(place, LinkOption.NOFOLLOW_LINKS)
                        && !launcher.startsWith(place)
                        && !java.startsWith(place))
            .findFirst()
            .orElseThrow(() -> Failure.of("the demo needs /mnt, /srv, /media or /tmp to mount on"));
    mountTmpfs("scratch", scratch, clock);
    return scratch;
  }

  static void mountTmpfs(String source, Path point, Clock clock) throws IOException {
    Subprocess.run(
            List.of(Programs.find("mount"), "--no-mtab", "-t", "tmpfs", source, point.toString()),
            Map.of(),
            clock.afterMillis(20_000))
        .orThrow("mount");
  }
}
