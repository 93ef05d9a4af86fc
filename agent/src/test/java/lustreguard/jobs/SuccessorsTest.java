package lustreguard.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Set;
import lustreguard.scheduler.Job;
import lustreguard.scheduler.JobStep;
import lustreguard.scheduler.Submission;
import lustreguard.time.Moment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** To take another job for the successor loses work, and to miss it does the work twice. */
class SuccessorsTest {
  private static NodeJob job(String id, String command, JobStep.Kind kind) {
    NodeJob job =
        new NodeJob(
            new Job(id, "ada", "wrf", "", "", Job.State.RUNNING, true, 0, 1, command, ""),
            new Moment(0));
    job.steps = List.of(new JobStep(id, kind, null, 500, List.of(), List.of(), List.of()));
    return job;
  }

  @ParameterizedTest
  @CsvSource({
    "/home/ada/run.sh, /home/ada/run.sh, true",
    "/home/ada/run.sh 1, /home/ada/run.sh 2, true",
    "/home/ada/run.sh, /var/spool/slurmd/job00010/slurm_script 2, true",
    "/home/ada/run.sh, /var/spool/slurmd/job00110/slurm_script, false",
    "/home/ada/run.sh, /home/ada/plot.sh, false",
    "'', '', false"
  })
  void oneOfAnotherNameMustHaveTheSameScript(String own, String other, boolean isSuccessor) {
    Submission submitted = new Submission("77", "ada", "part2", other, 500, Set.of());
    assertThat(Successors.among(List.of(submitted), List.of(job("10", own, JobStep.Kind.SCRIPT))))
        .isEqualTo(isSuccessor ? Map.of("10", "77") : Map.of());
  }

  @ParameterizedTest
  @CsvSource({
    "SCRIPT, 0, 10, true",
    "SCRIPT, 0, 20, false",
    "SCRIPT, 600, 10, false",
    "RANKS, 600, 10, true",
    "RANKS, 600, 20, false"
  })
  void theHostCountsOnlyWhereTheSessionCannotBeCompared(
      JobStep.Kind here, int session, String besideScriptOf, boolean isSuccessor) {
    Submission submitted = new Submission("77", "ada", "wrf", "", session, Set.of(besideScriptOf));
    assertThat(Successors.among(List.of(submitted), List.of(job("10", "", here))))
        .isEqualTo(isSuccessor ? Map.of("10", "77") : Map.of());
  }

  @Test
  void oneSubmissionSucceedsOnlyOneJob() {
    Submission submitted = new Submission("77", "ada", "wrf", "", 0, Set.of("10", "20"));
    List<NodeJob> jobs =
        List.of(job("10", "", JobStep.Kind.SCRIPT), job("20", "", JobStep.Kind.SCRIPT));
    assertThat(Successors.among(List.of(submitted), jobs)).isEqualTo(Map.of("10", "77"));
  }
}
