package lustreguard.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import lustreguard.journal.Log;
import lustreguard.linux.ProcessId;
import lustreguard.scheduler.Dependant;
import lustreguard.testing.Fixtures;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On what 1.1.0 saved in an eviction of real Slurm's jobs. */
class JobsOfRelease11Test {
  @TempDir Path directory;

  private SavedJobs load(String name) throws IOException {
    String json = Fixtures.resource("1.1.0/state/" + name);
    Files.writeString(directory.resolve(Progress.FILE), json);
    Store store =
        new StateDirectory(directory, Fixtures.json(json).get("bootId").asText(), Log.SILENT);
    return Progress.load(store).orElseThrow().savedJobs().orElseThrow();
  }

  @Test
  void noWarningIsRepeatedAndEachRequeueAndDependencyIsStillOwed() throws IOException {
    SavedJobs saved = load("release-in-warning.json");
    assertThat(saved.node()).isEqualTo(SavedJobs.Node.CLOSED);
    assertThat(saved.warnedAt()).isPresent();
    assertThat(saved.jobs())
        .map(
            job ->
                job.listed().name() + " " + job.phase() + " " + job.warning() + " " + job.requeue())
        .containsExactly(
            "waits WARNED B:USR1 NOT_DUE", "wide WARNED USR1 NOT_DUE", "plain LISTED  NOT_DUE");
    assertThat(saved.jobs()).allMatch(job -> job.hadSigterm().isEmpty() && job.steps().size() == 1);
    assertThat(saved.dependants())
        .containsExactly(new Dependant("3", "afterok:2", -1, List.of("1", "2")));
  }

  @Test
  void noSigtermOrRequeueIsRepeated() throws IOException {
    SavedJobs saved = load("release-in-grace.json");
    assertThat(saved.node()).isEqualTo(SavedJobs.Node.CLEARED);
    assertThat(saved.jobs()).map(SavedJob::requeue).containsOnly(SavedJob.Requeue.REQUEUED);
    assertThat(saved.jobs())
        .flatMap(SavedJob::hadSigterm)
        .map(ProcessId::pid)
        .containsExactly(155, 180, 154);
  }
}
