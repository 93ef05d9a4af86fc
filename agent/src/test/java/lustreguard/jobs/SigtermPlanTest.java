package lustreguard.jobs;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import lustreguard.linux.Disposition;
import lustreguard.linux.Pipes;
import lustreguard.linux.ProcessId;
import lustreguard.linux.ProgramKind;
import lustreguard.linux.SignalTarget;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SigtermPlanTest {
  /**
   * Each process is "PID:PARENT" and then words: shell or launcher, saves or ignores, bg, rank,
   * reached, exposed or new, and its pipes, written as for the shell.
   */
  private static String plan(String processes, boolean isJob) {
    List<SigtermPlan.Member> members =
        Stream.of(processes.split("; ")).map(SigtermPlanTest::member).toList();
    SigtermPlan plan = new SigtermPlan(members, isJob, id -> false);
    return members.stream().map(member -> plan.choose(member).name()).collect(joining(" "));
  }

  private static SigtermPlan.Member member(String text) {
    List<String> words = List.of(text.split("[: ]"));
    Disposition ignored = words.contains("ignores") ? Disposition.IGNORED : Disposition.DEFAULT;
    ProgramKind launcher = words.contains("launcher") ? ProgramKind.LAUNCHER : ProgramKind.OTHER;
    return new SigtermPlan.Member(
        new ProcessId(Integer.parseInt(words.get(0)), 1),
        new SignalTarget(
            words.contains("saves") || words.contains("launcher") ? Disposition.HANDLED : ignored,
            1,
            Integer.parseInt(words.get(1)),
            words.contains("shell") ? ProgramKind.SHELL : launcher,
            words.contains("bg")),
        new Pipes(pipes(words, "<").findFirst().orElse(""), pipes(words, ">").collect(toSet())),
        words.contains("rank"),
        words.contains("reached"),
        !words.contains("exposed"),
        words.contains("new"));
  }

  private static Stream<String> pipes(List<String> words, String direction) {
    return words.stream().filter(word -> word.startsWith(direction)).map(word -> word.substring(1));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "nothing saves, 2:1 shell; 3:2 launcher; 4:3; 5:2 ignores, NOW NEVER NOW NOW",
    "workers, 2:1 saves; 3:2; 4:2 saves; 5:2 saves reached, NOW LATER LATER NOW_PAUSED",
    "a pipeline, 2:1 shell; 3:2 >a; 4:2 saves <a >b; 5:2 <b >c; 6:2 <c, NOW LATER NOW SERVES SERVES",
    "a script whose exit would end the step, 2:1 shell exposed; 3:2 saves, LATER_PAUSED NOW",
    "a trap, 2:1 shell saves >a; 3:2; 4:2 bg; 5:2 <a; 6:2 new, NOW NOW LATER SERVES LATER",
    "a here-document, 2:1 shell saves; 3:2 <a, NOW NOW",
    "a trap that may forward, 2:1 shell saves; 3:2 saves bg; 4:2 saves, NOW NOW_PAUSED NOW",
    "the same with no pause, 2:1 shell saves exposed; 3:2 saves bg exposed, NOW LATER",
    "mpirun, 2:1 saves; 3:2 launcher; 4:3 shell; 5:4 saves; 6:3, NOW SERVES LATER_PAUSED NOW LATER",
    "a trap that waits for mpirun, 2:1 shell saves; 3:2 launcher; 4:3, NOW SERVES NOW",
    "a trap that may signal mpirun, 2:1 shell saves; 3:2 launcher bg; 4:3, NOW SERVES LATER",
    "srun, 2:1 shell; 3:2 launcher; 5:4 saves rank; 6:4 rank, NOW SERVES NOW LATER",
    "a trap that waits for srun, 2:1 shell saves; 3:2 launcher; 5:4 rank, NOW SERVES NOW",
    "a feeder, 2:1 shell; 3:1 shell saves; 4:3 >a; 5:3 saves <a, LATER NOW LATER NOW",
    "an inherited input, 2:1 saves >a; 3:1 <a; 4:3 <a, NOW SERVES LATER",
    "a wrapper under srun, 3:1 launcher; 5:4 shell rank; 6:5 saves rank, SERVES NOW NOW",
    "a server that the save may need, 2:1 saves; 3:1, NOW LATER"
  })
  void inAJob(String what, String processes, String choices) {
    assertThat(plan(processes, true)).as(what).isEqualTo(choices);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "strangers, 2:1 saves; 3:1; 4:1 launcher, NOW NOW NOW",
    "workers, 2:1 shell; 3:2 saves; 4:3; 5:3 saves, NOW NOW LATER NOW",
    "mpirun with ranks that die, 2:1 launcher; 3:2, NEVER NOW",
    "two runs, 2:1 launcher; 3:2 saves; 4:2; 5:1 launcher; 6:5, SERVES NOW LATER NEVER NOW",
    "mpirun, 2:1 launcher; 3:2 saves >a; 4:1 <a, SERVES NOW SERVES"
  })
  void amongHoldersOfNoJob(String what, String processes, String choices) {
    assertThat(plan(processes, false)).as(what).isEqualTo(choices);
  }
}
