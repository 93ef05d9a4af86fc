package lustreguard.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import lustreguard.inventory.GuardedClients;
import lustreguard.inventory.Inventory;
import lustreguard.inventory.InventoryKeeper;
import lustreguard.inventory.InventoryReader;
import lustreguard.inventory.Selection;
import lustreguard.linux.Mount;
import lustreguard.lustre.Parameter;
import lustreguard.node.Kernel;
import lustreguard.pacing.Pacing;
import lustreguard.pacing.PacingActions;
import lustreguard.state.Store;
import lustreguard.state.Tuned;
import lustreguard.time.Moment;
import lustreguard.tuning.Tuning;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The real pacing and tuning, in a closed loop with a job that writes as fast as it is let. */
class PacingTest {
  private static final long MIB = ModelOst.MIB;
  private static final Duration SECOND = Duration.ofSeconds(1);

  private final VirtualLoop loop = new VirtualLoop(() -> 500_000);
  private final History history = new History(loop, true);
  private final World world =
      new World(loop, new SplittableRandom(1), new SplittableRandom(1), history);
  private final Superblock lustre = world.superblock(Mount.LUSTRE, "10.0.0.4@tcp:/lustrefs");
  private final ModelClient client = lustre.client;
  private final ModelOst first = client.osts.get(0);
  private final ModelProcess job = world.spawn(20001, world.host);
  private Optional<Duration> maxUnwritten = Optional.of(Duration.ofSeconds(3));
  private Optional<Duration> shield = Optional.of(Duration.ofSeconds(2));
  private Optional<Moment> deadline = Optional.empty();
  private ModelFile output;

  private void start(int osts, double mebibytesPerSecond) {
    lustre.guarded = true;
    job.holds = world.mount(lustre, world.host, "/lustre");
    while (client.osts.size() < osts) {
      client.addOst();
    }
    client.bandwidth = mebibytesPerSecond * MIB;
    Trouble none = new Trouble(new SplittableRandom(1), 0, loop.now());
    ModelAzure azure = new ModelAzure(loop, new SplittableRandom(1), Duration.ZERO, history);
    Kernel kernel = new ModelKernel(world, none, new Promises(world, azure, none, SECOND));
    InventoryKeeper inventory =
        new InventoryKeeper(
            loop,
            kernel,
            new Selection(List.of(), List.of()),
            Store.NONE,
            InventoryReader.Memory.inherited(List.of()),
            history);
    GuardedClients clients = new GuardedClients(loop, kernel);
    Tuning tuning = new Tuning(loop, kernel, Store.NONE, Tuned.NONE, history);
    Pacing pacing =
        new Pacing(new PacingActions(loop, kernel, loop), tuning, clients, maxUnwritten);
    loop.drive(
        tick -> {
          inventory.since(new Moment(0), () -> Inventory.Scope.IDLE, tick);
          if (clients.advance(tick, inventory.guarded())) {
            pacing.follow(tick.now());
          }
          pacing.advance(tick, shield, deadline);
          tuning.advance(tick);
          tick.wakeAt(tick.now().plus(SECOND));
        });
    run(1);
  }

  private void flood(int stripes) {
    client.catchUp();
    output = client.newFile("output", client.osts.subList(0, stripes));
    output.writer = job;
    output.speed = 20e9;
  }

  private void run(double seconds) {
    loop.runUntil(() -> false, Duration.ofMillis((long) (seconds * 1000)));
    client.catchUp();
  }

  /** In seconds of the link: the most that is unwritten at any moment of that time. */
  private double furthestAhead(int seconds) {
    double most = 0;
    for (int i = 0; i < seconds * 10; i++) {
      run(0.1);
      most = Math.max(most, client.unwritten() / client.bandwidth);
    }
    return most;
  }

  /** The share of the link that is used in that time. */
  private double use(int seconds) {
    long before = output.accepted - client.unwritten();
    run(seconds);
    return (output.accepted - client.unwritten() - before) / (client.bandwidth * seconds);
  }

  private static long limit(ModelOst ost) {
    return ost.parameters.get(Parameter.MAX_DIRTY_MB);
  }

  private static long window(ModelOst ost) {
    return ost.parameters.get(Parameter.RPCS_IN_FLIGHT);
  }

  static Stream<Arguments> links() {
    return Stream.of(true, false)
        .flatMap(
            hasStats ->
                Stream.of(
                    Arguments.of(1, 4, hasStats),
                    Arguments.of(2, 4, hasStats),
                    Arguments.of(2, 8, hasStats),
                    Arguments.of(1, 100, hasStats),
                    Arguments.of(8, 30, hasStats),
                    Arguments.of(8, 1000, hasStats)));
  }

  @ParameterizedTest
  @MethodSource("links")
  void aFloodStaysWithinTheReserveAndKeepsTheLinkBusy(int osts, int rate, boolean hasStats) {
    client.hasStats = hasStats;
    start(osts, rate);
    flood(osts);
    assertThat(furthestAhead(60)).as(history::toString).isBetween(1.0, hasStats ? 4.0 : 5.0);
    assertThat(use(200)).as(history::toString).isGreaterThan(0.98);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void itFollowsALinkThatSpeedsUpOrSlowsDown(boolean hasStats) {
    client.hasStats = hasStats;
    start(2, 16);
    flood(2);
    run(20);
    client.bandwidth *= 4;
    assertThat(use(20)).as(history::toString).isGreaterThan(0.98);
    client.bandwidth /= 10;
    run(45);
    assertThat(furthestAhead(20)).as(history::toString).isLessThan(4.5);
  }

  @Test
  void aNodeThatHasNeverWrittenStartsLowWithItsWholeWindowAndSoonReachesAFastLink() {
    start(1, 1000);
    assertThat(limit(first)).isBetween(4L, 8L);
    assertThat(window(first)).isEqualTo(8);
    flood(1);
    run(3);
    assertThat(limit(first)).isGreaterThan(500);
  }

  @Test
  void theRateSurvivesAPauseAndTheWindowComesBackForReads() {
    start(1, 16);
    flood(1);
    run(20);
    assertThat(window(first)).isLessThan(4);
    output.writer = null;
    run(600);
    assertThat(limit(first)).isBetween(30L, 48L);
    assertThat(window(first)).isEqualTo(8);
  }

  @ParameterizedTest
  @CsvSource({"1, true", "2, true", "20, true", "1, false", "2, false", "20, false"})
  void scatteredWritesDoNotMakeAFastLinkLookSlowAndCostReadsTheirWindow(
      int rate, boolean hasStats) {
    client.hasStats = hasStats;
    first.isScattered = true;
    start(1, 1000);
    flood(1);
    output.speed = (double) rate * MIB;
    for (int sync = 0; sync < 60; sync++) {
      run(2.1);
      client.sendAll();
    }
    assertThat(history.toString()).doesNotContain("RPCS_IN_FLIGHT");
  }

  @Test
  void aServerThatTakesNothingLeavesAWholeRpcAndTheLimitRecovers() {
    start(1, 100);
    flood(1);
    run(10);
    first.isSilent = true;
    run(60);
    assertThat(limit(first)).isEqualTo(4);
    first.isSilent = false;
    run(10);
    assertThat(limit(first)).isGreaterThan(200);
  }

  @Test
  void aLimitThatLustreRaisesAsItConnectsIsLoweredAgainAndIsNotTakenForTheSites() {
    start(1, 4);
    first.isIdle = true;
    flood(1);
    run(0.1);
    assertThat(limit(first)).isEqualTo(32);
    run(3);
    assertThat(limit(first)).isLessThan(16);
    shield = Optional.empty();
    run(2);
    assertThat(client.changed()).isEmpty();
  }

  @Test
  void aSitesOwnLimitStandsThoughItIsBelowTheWindow() {
    first.setBySite(Parameter.MAX_DIRTY_MB, 8);
    start(1, 16);
    flood(1);
    run(20);
    assertThat(window(first)).isLessThan(8);
    assertThat(limit(first)).isEqualTo(8);
    shield = Optional.empty();
    run(2);
    assertThat(client.changed()).isEmpty();
  }

  @Test
  void withoutTheShieldOnlyTheLastMinuteIsPacedAndAPostponementLiftsIt() {
    shield = Optional.empty();
    deadline = Optional.of(new Moment(Duration.ofSeconds(100).toNanos()));
    start(1, 10);
    run(38);
    assertThat(client.changed()).isEmpty();
    run(2);
    flood(1);
    assertThat(furthestAhead(30)).isBetween(1.0, 3.0);
    deadline = deadline.map(end -> end.plus(Duration.ofMinutes(10)));
    run(2);
    assertThat(client.changed()).isEmpty();
  }

  /** What is in flight cannot be called back, and osc_max_rpc_in_flight adds one to each. */
  @Test
  void theBusyTargetsShareHalfASecondInFlightAndALinkThatCollapsesGetsNoMore() {
    start(2, 32);
    flood(2);
    run(20);
    deadline = Optional.of(loop.now().plus(Duration.ofSeconds(15)));
    client.bandwidth /= 10;
    for (int i = 0; i < 100; i++) {
      run(0.1);
      assertThat(window(first)).as(history::toString).isEqualTo(1);
    }
  }

  @Test
  void offLeavesLustresLimitsAloneEvenBeforeADeadline() {
    maxUnwritten = Optional.empty();
    deadline = Optional.of(new Moment(Duration.ofSeconds(30).toNanos()));
    start(1, 10);
    flood(1);
    run(20);
    assertThat(history.toString()).doesNotContain("MAX_DIRTY_MB", "RPCS_IN_FLIGHT");
  }
}
