package lustreguard.demo;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import lustreguard.linux.AtomicFile;
import lustreguard.text.Text;

/** The demo's workloads: shell scripts that get the mount point as $1, and wait on their input. */
enum Job {
  SOLVER(
      """
      exec 3>>"$1/solver.out"
      checkpoint() {
          echo "caught SIGTERM, and is writing a checkpoint"
          sleep 1
          echo "step 4711" >"$1/checkpoint" && echo "checkpoint saved; exiting"
          exit 0
      }
      trap 'checkpoint "$1"' TERM
      echo "is computing, with its output file open"
      """),
  STUBBORN(
      """
      cd "$1"
      trap '' TERM
      echo "has its working directory on the mount, and ignores SIGTERM"
      """),
  CONTAINER(
      """
      [ "$2" = inside ] || exec unshare --mount --propagation private "$0" "$1" inside
      exec 3>>"$1/container.out"
      echo "has a file open in its own mount namespace"
      """),
  BYSTANDER(
      """
      [ "$2" = inside ] || exec unshare --mount --propagation private "$0" "$1" inside
      echo "has a copy of the mount in its namespace, but uses no file there"
      """);

  private final String script;

  Job(String script) {
    this.script = script;
  }

  List<String> install(Path directory, Path mountPoint) throws IOException {
    Path file = directory.resolve(Text.label(this));
    AtomicFile.write(file, "#!/bin/sh\n" + script + "while :; do read -r _; done\n", "rwxr-xr-x");
    return List.of(file.toString(), mountPoint.toString());
  }
}
