package lustreguard.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import lustreguard.lustre.Parameter;
import lustreguard.simulation.ModelStore;
import lustreguard.state.Tuned;
import lustreguard.testing.InMemory;
import lustreguard.tuning.Limits;
import lustreguard.tuning.Tunable;
import lustreguard.tuning.Tuning;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@link Tuning} alone, on a copy of a client's files. */
class LimitsTest {
  private VirtualAgent vm;
  private Tuning tuning;
  private Limits limits;
  private Tunable age;
  private Tunable active;

  @BeforeEach
  void mount(@TempDir(factory = InMemory.class) Path root) throws IOException {
    vm = new VirtualAgent(root, "2.17");
    tuning = new Tuning(vm.loop, vm.node, vm.store, Tuned.NONE, vm.log);
    limits = tuning.newLimits();
    age = new Tunable(vm.ost, Parameter.LOCK_AGE);
    active = new Tunable(vm.ost, Parameter.ACTIVE);
    vm.loop.drive(tuning);
  }

  private void set(Limits owner, Tunable tunable, String value) {
    vm.loop.tell(() -> owner.set(tunable, value));
    vm.secondOf(() -> tuning.isSettled(tunable));
  }

  private String value(Tunable tunable) {
    return vm.node.read(tunable.target(), tunable.parameter()).orElseThrow();
  }

  /** As a poll brings one. */
  private void takeTurnAt(double second) {
    vm.runTo(second);
    vm.loop.tell(() -> {});
    vm.runTo(second + 0.5);
  }

  @Test
  void theLowestLimitStandsWhoeverSetsIt() {
    Limits other = tuning.newLimits();
    set(limits, age, "0");
    set(other, age, "5000");
    assertThat(value(age)).isEqualTo("0");
    vm.loop.tell(limits::clear);
    vm.runTo(1);
    assertThat(value(age)).isEqualTo("5000");
  }

  @Test
  void aTargetThatWasDeactivatedAlreadyIsNotTakenForTheAgentsDoing() {
    vm.node.set(vm.ost, Parameter.ACTIVE, 0);
    set(limits, active, "0");
    assertThat(tuning.problem(active)).contains("it has gone, or was so already");
  }

  @Test
  void aDeactivationThatIsCalledOffDuringItsSaveIsNotWritten() {
    vm.store.health = ModelStore.Health.DEAD;
    vm.loop.tell(() -> limits.set(active, "0"));
    vm.runTo(0.2);
    vm.loop.tell(limits::clear);
    vm.runTo(2);
    assertThat(vm.node.deeds).isEmpty();
  }

  @Test
  void aSiteThatSetsTheAgentsEarlierValueKeepsIt() {
    set(limits, age, "9000");
    set(limits, age, "5000");
    vm.node.set(vm.ost, Parameter.LOCK_AGE, 9000);
    vm.loop.tell(tuning::close);
    vm.secondOf(tuning::hasPutBack);
    assertThat(value(age)).isEqualTo("9000");
  }

  @Test
  void aLimitThatWasNotNeededAtFirstIsSetOnceTheSiteRaisesTheValue() {
    set(limits, age, "700000");
    vm.node.set(vm.ost, Parameter.LOCK_AGE, 900_000);
    takeTurnAt(11);
    assertThat(value(age)).isEqualTo("700000");
  }

  @Test
  void aFewAreComparedAtATimeAndOneDifferenceHasAllCompared() throws IOException {
    List<Tunable> many = new ArrayList<>();
    for (int i = 10; i < 30; i++) {
      vm.node.addOst("OST00" + i, 0);
      Path locks = vm.node.find(".*/namespaces/.*OST00" + i + "[^/]*").get(0);
      Files.writeString(locks.resolve("lru_max_age"), "600000\n");
      many.add(new Tunable(vm.node.target("OST00" + i), Parameter.LOCK_AGE));
    }
    many.forEach(tunable -> set(limits, tunable, "5000"));
    vm.runTo(5);
    vm.node.set(many.get(8).target(), Parameter.LOCK_AGE, 600_000);
    vm.node.set(many.get(19).target(), Parameter.LOCK_AGE, 600_000);
    takeTurnAt(11);
    assertThat(value(many.get(8))).isEqualTo("600000");
    takeTurnAt(22);
    assertThat(many).extracting(this::value).containsOnly("5000");
  }

  @Test
  void theEndOfAFailureIsSaid() {
    vm.node.failingWrites = 2;
    set(limits, age, "5000");
    assertThat(tuning.problem(age)).contains("Cannot allocate memory");
    vm.runTo(2);
    assertThat(tuning.problem(age)).isEmpty();
    assertThat(vm.log.with("Lustre's parameters are set now")).hasSize(1);
  }
}
