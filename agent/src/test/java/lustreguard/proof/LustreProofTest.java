package lustreguard.proof;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import lustreguard.lustre.Client;
import lustreguard.lustre.Target;
import lustreguard.record.Outcome;
import lustreguard.time.Moment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LustreProofTest {
  private static final String OST = "fs-OST0000-osc-ffff0001";

  private LustreProof proof = new LustreProof(List.of());

  private static Moment millis(long millis) {
    return new Moment(Duration.ofMillis(millis).toNanos());
  }

  private void seeClient(boolean isTearingDown, long millis) {
    Client client = new Client("fs", "ffff0001", isTearingDown, List.of(OST));
    proof.saw(new Presence(true, List.of(client), false), millis(millis));
  }

  private void seeOst(String state, long locks, long unwritten, long millis) {
    proof.sawTargets(List.of(new Target(OST, state, true, locks, unwritten)), millis(millis));
  }

  private Outcome outcomeOnceGone(long millis) {
    proof.saw(new Presence(false, List.of(), false), millis(millis));
    return proof.outcome();
  }

  private List<String> reasons() {
    return proof.reasons(target -> false);
  }

  @ParameterizedTest
  @CsvSource({"3000, RELEASED", "3001, UNCONFIRMED"})
  void aSlowDisconnectMayNotHaveBeenAnswered(long millis, Outcome outcome) {
    seeOst("FULL", 0, 0, 0);
    seeClient(true, 0);
    seeClient(true, 2000);
    assertThat(outcomeOnceGone(millis)).isEqualTo(outcome);
  }

  @ParameterizedTest
  @CsvSource({"3000, RELEASED", "3001, UNCONFIRMED"})
  void duringTheUnmountOnlyALastingDisconnectionIsADoubt(long millis, Outcome outcome) {
    proof.beginUnmount();
    seeOst("DISCONN", 0, 0, 0);
    seeOst("DISCONN", 0, 0, millis);
    assertThat(outcomeOnceGone(millis)).isEqualTo(outcome);
  }

  @Test
  void aSuccessorKeepsItsPredecessorsDoubts() {
    seeOst("DISCONN", 0, 0, 0);
    proof = new LustreProof(proof.doubts());
    seeOst("", 0, 0, 1);
    assertThat(outcomeOnceGone(2)).isEqualTo(Outcome.UNCONFIRMED);
    assertThat(reasons()).containsExactly("fs-OST0000 is DISCONN");
  }

  @Test
  void aClientThatWentUnreadIsNotReleased() {
    assertThat(outcomeOnceGone(0)).isEqualTo(Outcome.UNCONFIRMED);
    assertThat(reasons()).containsExactly("it disconnected before its connections could be read");
  }

  @Test
  void withNoStateToReadOnlyADropInTheLastFlushShowsThatTheServerWasThere() {
    seeOst("", 0, 0, 0);
    proof.beginLastFlush();
    seeOst("", 2, 0, 1);
    assertThat(outcomeOnceGone(2)).isEqualTo(Outcome.UNCONFIRMED);
    assertThat(reasons()).containsExactly("fs-OST0000 never gave up its locks");
  }

  @ParameterizedTest
  @CsvSource({"'', 0", "FULL, 2"})
  void locksThatCameBackAreNoDoubtIfTheServerWasSeen(String state, long locksBefore) {
    proof.beginLastFlush();
    seeOst(state, locksBefore, 0, 0);
    seeOst(state, 2, 0, 1);
    assertThat(outcomeOnceGone(2)).isEqualTo(Outcome.RELEASED);
  }

  @ParameterizedTest
  @CsvSource({
    "1, 0, fs-OST0000 has 1 locked object and 0 unwritten bytes",
    "0, 1, fs-OST0000 has 0 locked objects and 1 unwritten byte",
    "1, -1, fs-OST0000 has 1 locked object and an unknown amount unwritten"
  })
  void oneLockOrOneByteHoldsIt(long locks, long unwritten, String reason) {
    seeClient(false, 0);
    seeOst("FULL", 0, 0, 0);
    assertThat(proof.outcome()).isEqualTo(Outcome.LOCKS_DROPPED);
    assertThat(reasons()).isEmpty();
    seeOst("FULL", locks, unwritten, 1);
    assertThat(proof.outcome()).isEqualTo(Outcome.HELD);
    assertThat(reasons()).containsExactly(reason);
  }

  @Test
  void aListOfTargetsThatIsCutSaysSo() {
    seeClient(false, 0);
    proof.sawTargets(
        IntStream.range(0, 23)
            .mapToObj(i -> new Target("fs-OST%04x-osc-ffff0001".formatted(i), "FULL", true, 1, 0))
            .toList(),
        millis(0));
    assertThat(reasons())
        .hasSize(21)
        .endsWith("locks or unwritten data are left on 3 more targets");
  }

  @Test
  void anotherTypeIsTearingDownWhileItsUnmountLasts() {
    Proof other = new SuperblockProof();
    other.saw(new Presence(true, List.of(), true), millis(0));
    assertThat(other.isTearingDown()).isTrue();
    assertThat(other.outcome()).isEqualTo(Outcome.HELD);
  }
}
