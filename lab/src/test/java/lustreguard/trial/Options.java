package lustreguard.trial;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** The command line. */
record Options(
    LustreBuild lustre,
    List<String> clients,
    List<Scenario> scenarios,
    List<Handler> handlers,
    int runs,
    Duration patience,
    Optional<Path> capture,
    Optional<Path> saved,
    Optional<Path> reports,
    int parallel,
    boolean packaged) {
  static final String USAGE =
      """
      Usage: scripts/trial DIR [OPTION]...

      DIR holds a kernel and Lustre, already built: see docs/development/lustre-trial.md. Needs root.
      The exit status is 1 if a run went wrong, and 2 if the trial could not start.

        --client VERSION,...  names under DIR/clients (all)
        --scenario NAME,...   scenarios or groups, from the list below (all)
        --handler WHICH,...   this, none, or the path of another packaged checkout (this)
        --runs COUNT          of each scenario (1)
        --patience SECONDS    how long a stall is waited for (10)
        --capture DIRECTORY   write the node's mountinfo and /sys/fs/lustre there, as fixtures
        --saved DIRECTORY     keep the converged guests there, and use those that it has
        --reports DIRECTORY   give each run's node a name, and gather their report-dirs there
        --parallel COUNT      runs at a time (one for each core)
        --packaged            take blobs/ as it is, and do not run scripts/package

      """
          + Scenarios.GROUPS.stream().map(Group::help).collect(joining("\n"));

  private static final Set<String> WITH_VALUES =
      Set.of(
          "--client",
          "--scenario",
          "--handler",
          "--runs",
          "--patience",
          "--capture",
          "--saved",
          "--reports",
          "--parallel");

  static Options parse(List<String> arguments) {
    Map<String, List<String>> given = new HashMap<>();
    List<String> directories = new ArrayList<>();
    for (Iterator<String> rest = arguments.iterator(); rest.hasNext(); ) {
      String[] word = rest.next().split("=", 2);
      if (!word[0].startsWith("-")) {
        directories.add(String.join("=", word));
      } else if (word[0].equals("--packaged")) {
        given.put(word[0], List.of());
      } else if (!WITH_VALUES.contains(word[0])) {
        throw new Failure("there is no option " + word[0] + ". See --help.");
      } else if (word.length == 1 && !rest.hasNext()) {
        throw new Failure(word[0] + " needs a value.");
      } else {
        String value = word.length == 2 ? word[1] : rest.next();
        given
            .computeIfAbsent(word[0], unused -> new ArrayList<>())
            .addAll(List.of(value.split(" *, *", -1)));
      }
    }
    if (directories.size() != 1) {
      throw new Failure("give one DIR. See --help.");
    }
    LustreBuild lustre = new LustreBuild(Path.of(directories.get(0)).toAbsolutePath());
    lustre.requireComplete();
    return new Options(
        lustre,
        choose(given.get("--client"), lustre.clientVersions(), version -> version),
        scenarios(given.get("--scenario")),
        given.getOrDefault("--handler", List.of("this")).stream().map(Handler::named).toList(),
        count(given, "--runs", 1),
        Duration.ofSeconds(count(given, "--patience", 10)),
        path(given.get("--capture")),
        path(given.get("--saved")),
        path(given.get("--reports")),
        count(given, "--parallel", Runtime.getRuntime().availableProcessors()),
        given.containsKey("--packaged"));
  }

  private static List<Scenario> scenarios(List<String> wanted) {
    List<Group> choices = new ArrayList<>(Scenarios.GROUPS);
    Scenarios.GROUPS.forEach(group -> choices.addAll(group.singly()));
    return choose(wanted, choices, Group::name).stream()
        .flatMap(group -> group.scenarios().stream())
        .distinct()
        .toList();
  }

  private static <T> List<T> choose(List<String> wanted, List<T> all, Function<T, String> name) {
    if (wanted == null) {
      return all;
    }
    List<String> names = all.stream().map(name).toList();
    for (String one : wanted) {
      if (!names.contains(one)) {
        throw new Failure("'" + one + "' is not one of " + String.join(", ", names) + ".");
      }
    }
    return wanted.stream().distinct().map(one -> all.get(names.indexOf(one))).toList();
  }

  private static Optional<Path> path(List<String> parts) {
    return Optional.ofNullable(parts).map(all -> Path.of(String.join(",", all)).toAbsolutePath());
  }

  private static int count(Map<String, List<String>> given, String option, int otherwise) {
    String text = String.join(",", given.getOrDefault(option, List.of("" + otherwise)));
    if (!text.matches("[1-9][0-9]{0,3}")) {
      throw new Failure(option + " is '" + text + "', not a whole number from 1 to 9999.");
    }
    return Integer.parseInt(text);
  }
}
