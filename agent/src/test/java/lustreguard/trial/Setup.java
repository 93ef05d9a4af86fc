package lustreguard.trial;

import java.util.SortedMap;

/** All that tells one converged node from another. Each costs a converge. */
record Setup(String client, Handler handler, Image image, SortedMap<String, String> settings) {
  String name() {
    return "%s-%08x".formatted(client, toString().hashCode());
  }
}
