package lustreguard.report;

import static java.util.stream.Collectors.toMap;

import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import lustreguard.record.SaveFate;
import lustreguard.record.Victim;
import lustreguard.text.Text;

/**
 * The processes that a release ended, as much of them as a report needs.
 *
 * @param killed how many outlasted their grace
 * @param savers each user's first that saved, and first few that were cut short
 * @param hasFates false if the agent did not say which were saving
 */
record Signalled(List<String> users, int killed, List<Victim> savers, boolean hasFates) {
  static final Signalled NONE = new Signalled(List.of(), 0, List.of(), false);

  private static final int MOST_USERS = 200;
  private static final int NAMED_FOR_EACH_USER = 5;

  static Signalled of(List<Victim> all) {
    // One process can hold several file systems.
    Collection<Victim> victims =
        all.stream()
            .collect(
                toMap(
                    Victim::pid,
                    victim -> victim,
                    (one, other) -> one.wasKilled() ? one : other,
                    LinkedHashMap::new))
            .values();
    List<String> users =
        victims.stream()
            .map(victim -> Bounds.word(victim.user()))
            .distinct()
            .limit(MOST_USERS)
            .toList();
    List<Victim> saved =
        victims.stream().filter(it -> it.fate().equals(SaveFate.SAVED.label())).toList();
    List<Victim> cutShort = victims.stream().filter(Victim::wasCutShort).toList();
    return new Signalled(
        users,
        (int) victims.stream().filter(Victim::wasKilled).count(),
        Stream.concat(firstOfEachUser(saved, 1), firstOfEachUser(cutShort, NAMED_FOR_EACH_USER))
            .toList(),
        victims.stream().anyMatch(victim -> !victim.fate().isEmpty()));
  }

  private static Stream<Victim> firstOfEachUser(List<Victim> victims, int most) {
    Map<String, Integer> counts = new HashMap<>();
    return victims.stream()
        .filter(victim -> counts.merge(victim.user(), 1, Integer::sum) <= most)
        .limit(MOST_USERS)
        .map(
            it ->
                new Victim(
                    it.pid(),
                    0,
                    it.uid(),
                    Bounds.word(it.user()),
                    Bounds.word(it.command()),
                    "",
                    "",
                    Bounds.word(it.fate())));
  }

  /** What is said of one job or user must not rest on another's processes. */
  Signalled of(Predicate<String> isWanted) {
    List<Victim> own = savers.stream().filter(victim -> isWanted.test(victim.user())).toList();
    return users.stream().allMatch(isWanted)
        ? this
        : new Signalled(users.stream().filter(isWanted).toList(), 0, own, hasFates);
  }

  /** Such as: "solver" (pid 12, ada). */
  static String describe(Victim victim) {
    return Text.quote(victim.command()) + " (pid " + victim.pid() + ", " + victim.user() + ")";
  }

  List<String> namesOfTheCutShort() {
    return savers.stream().filter(Victim::wasCutShort).map(Signalled::describe).toList();
  }
}
