package lustreguard.tuning;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import lustreguard.lustre.Parameter;
import lustreguard.state.Tuned;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OriginalsTest {
  private static final String OST = "fs-OST0000-osc-ffff0001";
  private static final Tunable AGE = new Tunable(OST, Parameter.LOCK_AGE);

  private int saves;
  private final Originals originals =
      new Originals(new Tuned(List.of(change("60", "600"))), () -> saves++);

  private static Tuned.Change change(String value, String previous) {
    return new Tuned.Change(OST, "LOCK_AGE", "600", value, previous);
  }

  private Map<Tunable, String> plan(String current, Optional<String> wanted) {
    Reading reading = new Reading(Map.of(Parameter.LOCK_AGE, current), 4096, false);
    return originals.plan(Group.of(AGE), reading, tunable -> wanted);
  }

  @Test
  void aValueThatIsBackIsForgottenAndThatIsSavedOnce() {
    assertThat(plan("600", Optional.empty())).isEmpty();
    assertThat(plan("600", Optional.empty())).isEmpty();
    assertThat(originals.saved()).isEqualTo(Tuned.NONE);
    assertThat(saves).isOne();
  }

  /** Or else an administrator who sets the earlier value again would be taken for the agent. */
  @Test
  void theEarlierValueIsDroppedOnceTheWriteIsMade() {
    originals.written(AGE);
    assertThat(originals.saved().changes()).containsExactly(change("60", null));
  }

  @Test
  void aPlannedValueThatIsNoLongerWantedIsNotKeptAsTheAgents() {
    originals.written(AGE);
    assertThat(plan("60", Optional.of("30"))).containsEntry(AGE, "30");
    assertThat(plan("60", Optional.of("60"))).isEmpty();
    assertThat(originals.saved().changes()).containsExactly(change("60", null));
  }

  @ParameterizedTest
  @CsvSource({"256, 4096, 8", "256, 65536, 128", "0, 4096, 32"})
  void theWindowIsCountedInTheClientsOwnRpcs(String pages, long pageBytes, long mebibytes) {
    Reading reading = new Reading(Map.of(Parameter.PAGES_PER_RPC, pages), pageBytes, false);
    assertThat(reading.windowMebibytes("8")).isEqualTo(mebibytes);
  }
}
