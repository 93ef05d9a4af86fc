package lustreguard.trial;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Collectors;

/** All that tells one saved node from another. */
record Setup(String client, Image image, Handler handler, SortedMap<String, String> settings) {
  /** Each of these costs a converge. */
  String convergeName() {
    return "%s-%08x".formatted(client, image.toString().hashCode());
  }

  /** Each of these costs a start of the agent. */
  String name() throws IOException {
    Optional<Path> tarball = handler.tarball();
    int build = tarball.isPresent() ? Arrays.hashCode(Files.readAllBytes(tarball.get())) : 0;
    return "%s-%08x".formatted(convergeName(), Objects.hash(build, settings));
  }

  String settingsFile() {
    return settings.entrySet().stream()
        .map(Map.Entry::toString)
        .collect(Collectors.joining("\n", "", "\n"));
  }
}
