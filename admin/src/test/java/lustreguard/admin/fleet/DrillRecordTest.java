package lustreguard.admin.fleet;

import static lustreguard.admin.fleet.AgentRecords.scratch;
import static lustreguard.admin.fleet.Replies.status;
import static lustreguard.admin.fleet.Resources.arrayTags;
import static lustreguard.admin.fleet.Resources.notified;
import static lustreguard.admin.fleet.Resources.spot;
import static lustreguard.admin.fleet.Resources.uniformSet;
import static lustreguard.admin.fleet.Resources.vm;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import lustreguard.admin.fleet.Operator.Result;
import lustreguard.record.FileSystemReport;
import lustreguard.record.Outcome;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Waiting for the node's record, and judging it. */
final class DrillRecordTest extends FleetFixture {
  @TempDir Path reports;

  @BeforeEach
  void addNodes() {
    arm.add(spot(vm("gpu", arrayTags("prod", "gpu"))));
    arm.add(notified(uniformSet("hpc", arrayTags("prod", "hpc"))), 1);
  }

  @Test
  void waitsForTheRecordAndPrintsTheOutcome() {
    onEviction(() -> soon(() -> write("GPU", "new", scratch(Outcome.RELEASED))));
    Result result = drill("60s");
    assertThat(result.rows())
        .contains(
            "Outcome: released, 420 ms after Preempt",
            "10.0.2.4@tcp:/lustrefs on /scratch: released",
            "job 17: requeued",
            "record: " + reports.resolve("GPU-new.json"));
    assertThat(result.out()).doesNotContain("Warning");
    assertThat(result.status()).isZero();
  }

  @Test
  void waitsOnWhileTheAgentIsStillTrying() {
    onEviction(
        () -> {
          write("gpu", "new", scratch(Outcome.HELD));
          soon(() -> write("gpu", "new", scratch(Outcome.RELEASED)));
        });
    Result result =
        operator.run("drill", "gpu", "--yes", "--json", "--reports", reports.toString());
    assertThat(result.json().at("/record/outcome").asText()).isEqualTo("released");
    assertThat(result.status()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"HELD, held", "LOCKS_DROPPED, locks-dropped", "UNCONFIRMED, unconfirmed"})
  void anyOtherOutcomeIsAFindingWithItsReasonsAsText(Outcome outcome, String label) {
    onEviction(() -> write("gpu", "new", scratch(outcome, "pid 7\nOutcome: released")));
    Result result = drill("0.2s");
    assertThat(result.rows()).contains("pid 7\\nOutcome: released");
    assertThat(result.rows())
        .filteredOn(row -> row.startsWith("Outcome"))
        .containsExactly("Outcome: " + label + ", 420 ms after Preempt");
    assertThat(result.status()).isEqualTo(1);
  }

  @Test
  void aNodeWithNothingMountedProvesNothing() {
    onEviction(() -> write("gpu", "new"));
    Result result = drill("60s");
    assertThat(result.out()).contains("no guarded file system");
    assertThat(result.status()).isEqualTo(1);
  }

  @Test
  void earlierRecordsAndOtherNodesDoNotCount() {
    write("gpu", "old", scratch(Outcome.RELEASED));
    onEviction(
        () -> {
          write("gpu", "old", scratch(Outcome.RELEASED));
          write("gpu-2", "new", scratch(Outcome.RELEASED));
        });
    Result result = drill("0.2s");
    assertThat(result.complaint(1)).startsWith("no record from gpu reached").contains("report-dir");
    assertThat(result.out()).doesNotContain("Outcome");
  }

  @Test
  void prefersTheDrillsOwnEvent() {
    onEviction(
        () -> {
          AgentRecords.write(reports, "gpu", "Shutdown", "a", scratch(Outcome.RELEASED));
          write("gpu", "b", scratch(Outcome.UNCONFIRMED));
        });
    assertThat(drill("60s").out()).contains("Outcome: unconfirmed");
  }

  @Test
  void warnsWhenAnotherEventDidTheRelease() {
    onEviction(
        () -> AgentRecords.write(reports, "gpu", "Shutdown", "a", scratch(Outcome.RELEASED)));
    assertThat(drill("60s").out()).contains("Warning: the node has reported no Preempt event.");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{\"format\":", "{\"format\": 2}", "[]"})
  void namesARecordThatCannotBeRead(String content) {
    onEviction(
        () -> {
          try {
            Files.writeString(reports.resolve("gpu-new.json"), content);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
    assertThat(drill("0.2s").complaint(1)).contains("cannot read gpu-new.json: ");
  }

  @Test
  void showsWhatHoldsUpADelete() {
    onEviction(
        () ->
            AgentRecords.write(
                reports, "hpc_0", "Terminate", "new", scratch(Outcome.HELD, "pid 7")));
    arm.always(FakeArm.CHANGE, status(202).setHeader("Location", arm.url() + "/operations/1"));
    arm.always("GET /operations/1", status(202));
    Result result =
        operator.run(
            "drill", "hpc_0", "--yes", "--timeout", "0.2s", "--reports", reports.toString());
    assertThat(result.rows()).contains("Outcome: held, 420 ms after Terminate", "pid 7");
    assertThat(result.complaint(1)).contains("still running");
  }

  private Result drill(String patience) {
    return operator.run(
        "drill", "gpu", "--yes", "--reports", reports.toString(), "--report-timeout", patience);
  }

  private void write(String vmName, String eventId, FileSystemReport... parts) {
    AgentRecords.write(reports, vmName, "Preempt", eventId, parts);
  }

  private void onEviction(Runnable node) {
    arm.on(
        FakeArm.CHANGE,
        () -> {
          node.run();
          return null;
        });
  }

  private static void soon(Runnable action) {
    CompletableFuture.delayedExecutor(500, TimeUnit.MILLISECONDS).execute(action);
  }
}
