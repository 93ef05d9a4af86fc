package lustreguard.report;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import lustreguard.record.OpenFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each job's story, its files, and what it cost. */
class OwnersTest {
  @TempDir Path folder;

  private Leaver node(String name) {
    return new Leaver(folder, name);
  }

  @Test
  void oneIdInTwoClustersIsTwoJobs() {
    node("n1")
        .with(node -> node.cluster = "weather")
        .running("48506", "ada", "wrf", true)
        .isReleased();
    node("n2")
        .with(node -> node.cluster = "genes")
        .running("48506", "bob", "blast", false)
        .isReleased();

    assertThat(Reading.of(folder, "--json").json().path("jobs"))
        .map(job -> job.path("cluster").asText() + " " + job.path("requeued"))
        .containsExactlyInAnyOrder("weather true", "genes false");
    assertThat(Reading.of(folder, "--job", "48506").firstLine()).contains("2 jobs in the clusters");
  }

  @Test
  void aJobIsRequeuedIfAnyOfItsNodesDidThatAndSavedOnlyIfAllDid() {
    node("n1").with(node -> node.fate = "saved").running("7", "ada", "", true).isReleased();
    node("n2")
        .with(node -> node.fate = "cut-short")
        .after(ofSeconds(2))
        .running("7", "ada", "", false)
        .isReleased();

    assertThat(Reading.of(folder, "--job", "7").firstLine())
        .contains("It was cut short while saving and was requeued");
  }

  @Test
  void aUserGetsTheirOwnJobsAndFilesAlone() {
    node("n1")
        .running("1", "ada", "wrf", true)
        .running("2", "adam", "blast", true)
        .hadOpen(
            new OpenFile("/lustre/ada/two words", 1, "ada", "1", false, ""),
            new OpenFile("/lustre/adam/private", 2, "adam", "2", false, ""))
        .isReleased();

    assertThat(Reading.of(folder, "--user", "ada").words())
        .contains("Job 1", "two words")
        .doesNotContain("adam", "blast");
    assertThat(Reading.of(folder, "--user", "ada", "--files").out())
        .isEqualTo("/lustre/ada/two words\n");
    assertThat(Reading.of(folder, "--files").out().lines()).hasSize(2);
  }

  @Test
  void aPathWithALineBreakIsWholeOnlyWithNul() {
    node("n1")
        .hadOpen(new OpenFile("/lustre/a\n/etc/passwd", 1, "ada", "1", false, ""))
        .isReleased();

    assertThat(Reading.of(folder, "--files", "-0").out()).isEqualTo("/lustre/a\n/etc/passwd\0");
    assertThat(Reading.of(folder, "--files").out().lines()).hasSize(1);
  }

  @Test
  void aNoteThatCannotBeReadIsNoEmptyList() throws IOException {
    node("n1")
        .running("1", "ada", "", true)
        .hadOpen(new OpenFile("/lustre/a", 1, "ada", "1", false, ""))
        .isReleased();
    for (File note : folder.resolve("nodes").toFile().listFiles()) {
      Files.writeString(note.toPath(), "{");
    }

    assertThat(Reading.of(folder, "--job", "1").words())
        .contains("Any files to distrust are listed in");
    Reading files = Reading.of(folder, "--files");
    assertThat(files.status()).isEqualTo(1);
    assertThat(files.err()).contains(".files.json");
  }

  @Test
  void theCostCountsAJobOnceOnEachOfItsNodes() {
    node("n1").with(node -> node.fate = "saved").running("1", "ada", "", true).isReleased();
    for (String name : List.of("n2", "n3")) {
      node(name).with(node -> node.fate = "ended").running("2", "ada", "", true).isReleased();
    }

    JsonNode cost = Reading.of(folder, "--json").json().path("cost");
    assertThat(cost.path("savedNodeHours").asDouble()).isEqualTo(1);
    assertThat(cost.path("unsavedNodeHours").asDouble()).isEqualTo(2);
  }

  @Test
  void aSizesRateCountsTheNodesThatStayedAndOnlyPreempts() {
    node("evicted").after(ofHours(12)).isReleased();
    node("deleted").with(node -> node.cause = "Terminate").after(ofHours(12)).isReleased();
    node("stayed").isThere(ofHours(7), ofHours(13));
    node("other").with(node -> node.size = "Standard_HB120rs_v3").isThere(ofHours(12), ofHours(13));

    assertThat(sizes())
        .containsExactly("Standard_F72s_v2 1 in 10.0", "Standard_HB120rs_v3 0 in 1.0");
    assertThat(sizes("--since=2h")).startsWith("Standard_F72s_v2 1 in 4.0");
  }

  private List<String> sizes(String... flags) {
    return Reading.of(
            folder, Stream.concat(Stream.of("--json"), Stream.of(flags)).toArray(String[]::new))
        .json()
        .at("/cost/sizes")
        .valueStream()
        .map(
            size ->
                size.path("vmSize").asText()
                    + " "
                    + size.path("evictions")
                    + " in "
                    + size.path("nodeHours"))
        .toList();
  }
}
