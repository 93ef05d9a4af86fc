package lustreguard.trial;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The trial's DIR: a kernel, and Lustre built for it, each as a tree to lay over a guest's root.
 */
record LustreBuild(Path directory) {
  Path kernel() {
    return directory.resolve("kernel");
  }

  Path kernelImage() {
    return kernel().resolve("boot/vmlinuz-" + release());
  }

  Path server() {
    return directory.resolve("server");
  }

  Path client(String version) {
    return directory.resolve("clients").resolve(version);
  }

  List<String> clientVersions() {
    return Host.names(directory.resolve("clients"));
  }

  void requireComplete() {
    List<Path> trees = new ArrayList<>(List.of(server()));
    clientVersions().forEach(version -> trees.add(client(version)));
    require(kernelImage());
    require(client(clientVersions().stream().findFirst().orElse("VERSION")));
    for (Path tree : trees) {
      require(tree.resolve("lib/modules/" + release()));
      require(tree.resolve("sbin/mount.lustre"));
    }
  }

  private String release() {
    return Host.names(kernel().resolve("lib/modules")).stream().findFirst().orElse("RELEASE");
  }

  private static void require(Path path) {
    if (!Files.exists(path)) {
      throw new Failure(
          path + " is missing. docs/development/lustre-trial.md says what DIR must contain.");
    }
  }
}
