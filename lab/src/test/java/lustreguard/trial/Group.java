package lustreguard.trial;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** Scenarios that one word on the command line chooses. */
record Group(String name, List<Scenario> scenarios) {
  List<Group> singly() {
    return scenarios.stream().map(one -> new Group(one.name, List.of(one))).toList();
  }

  String help() {
    return scenarios.stream()
        .map(one -> "    %-18s  %s%n".formatted(one.name, one.description))
        .collect(joining("", "  " + name + "\n", ""));
  }
}
