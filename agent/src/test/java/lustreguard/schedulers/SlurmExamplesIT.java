package lustreguard.schedulers;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import lustreguard.testing.Await;
import lustreguard.testing.Fixtures;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** The scripts that docs/jobs.md gives to owners, through an eviction and the next run. */
@Isolated
@Tag("system")
@ParameterizedClass
@MethodSource("lustreguard.schedulers.Cluster#slurmVersions")
class SlurmExamplesIT {
  private static final List<String> EXAMPLES = List.of("checkpoint", "mpi", "train");

  @Parameter String version;
  @AutoClose SlurmCluster slurm;

  @Test
  void eachResumesWhereItWasWarned() throws IOException {
    slurm = new SlurmCluster(version, "");
    Cluster cluster = slurm.cluster;
    for (String file :
        List.of("checkpoint.sbatch", "mpi.sbatch", "solver.py", "train.sbatch", "train.py")) {
      slurm.node.box.write("out/" + file, Fixtures.projectFile("examples/jobs/" + file));
    }
    for (String shown : List.of("mpi.sbatch", "train.sbatch", "train.py")) {
      assertThat(Fixtures.projectFile("docs/jobs.md"))
          .contains(Fixtures.projectFile("examples/jobs/" + shown));
    }
    cluster.startAgent();
    Map<String, String> jobs = new LinkedHashMap<>();
    for (String name : EXAMPLES) {
      jobs.put(
          name, cluster.sh("cd $DIR/out; sbatch --parsable -o %s %s.sbatch".formatted(name, name)));
    }
    EXAMPLES.forEach(name -> awaitOutput(name, "did step 2"));

    cluster.raise("Preempt").says("acknowledged");
    slurm.assertRequeuedOnce(jobs.values().toArray(String[]::new));
    slurm.node.command("restore").succeeds();

    jobs.forEach(
        (name, job) -> {
          String saved = cluster.notes("checkpoint." + job);
          cluster.sh("scontrol update JobId=" + job + " StartTime=now || true");
          awaitOutput(name, "did step " + (Integer.parseInt(saved) + 1));
          assertThat(cluster.notes(name))
              .containsSubsequence("saved at step " + saved, "starting at step " + saved)
              .containsOnlyOnce("did step 1\n");
          assertThat(cluster.recorded(job).get("fate").asText()).as(name).isEqualTo("saved");
        });
  }

  private void awaitOutput(String name, String text) {
    Await.until(() -> slurm.cluster.notes(name).contains(text), () -> slurm.cluster.notes(name));
  }
}
