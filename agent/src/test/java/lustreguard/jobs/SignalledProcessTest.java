package lustreguard.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import lustreguard.linux.Disposition;
import lustreguard.linux.ProcessId;
import lustreguard.linux.ProgramKind;
import lustreguard.linux.SignalTarget;
import lustreguard.record.SaveFate;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a job's owner is told of a process's end. */
class SignalledProcessTest {
  private final SignalledProcess process = new SignalledProcess(new ProcessId(10, 10));

  private void read(Disposition shown, ProgramKind kind, boolean isBeforeSignal) {
    process.read(new SignalTarget(shown, 1, 1, kind, false), isBeforeSignal);
  }

  @ParameterizedTest
  @CsvSource({
    "HANDLED, OTHER, SENT, false, false, SAVED",
    "HANDLED, OTHER, SENT, false, true, CUT_SHORT",
    "HANDLED, OTHER, MISSED, false, false, ENDED",
    "HANDLED, LAUNCHER, SENT, false, true, ENDED",
    "DEFAULT, OTHER, SERVES, false, true, CUT_SHORT",
    "DEFAULT, LAUNCHER, SERVES, false, true, ENDED",
    "DEFAULT, OTHER, UNDECIDED, true, false, SAVED",
    "DEFAULT, OTHER, SENT, true, false, CUT_SHORT",
    "IGNORED, OTHER, SENT, true, false, SAVED",
    "IGNORED, OTHER, SENT, false, true, ENDED"
  })
  void onlyOneThatWasAtWorkHasSavedOrWasCutShort(
      Disposition shown,
      ProgramKind kind,
      SignalledProcess.Sigterm sigterm,
      boolean handledWarning,
      boolean isKilled,
      SaveFate fate) {
    read(shown, kind, true);
    process.sigterm = sigterm;
    process.handledWarning = handledWarning;
    process.isBeingKilled = true;
    assertThat(process.fate()).isEmpty();
    process.sawKill(isKilled);
    assertThat(process.fate()).contains(fate);
  }

  @ParameterizedTest
  @CsvSource({
    "HANDLED, DEFAULT, true, DEFAULT",
    "HANDLED, ENDED, true, ENDED",
    "HANDLED, DEFAULT, false, HANDLED",
    "HANDLED, ENDED, false, HANDLED",
    "DEFAULT, HANDLED, false, HANDLED",
    "DEFAULT, IGNORED, false, DEFAULT",
    "IGNORED, HANDLED, false, IGNORED"
  })
  void afterTheSignalAReadingCanOnlyShowAHandlerThatWasMissed(
      Disposition first, Disposition second, boolean isBeforeSignal, Disposition kept) {
    read(first, ProgramKind.OTHER, true);
    process.sigterm =
        isBeforeSignal ? SignalledProcess.Sigterm.UNDECIDED : SignalledProcess.Sigterm.SENT;
    read(second, ProgramKind.OTHER, true);
    assertThat(process.disposition).isEqualTo(kept);
  }
}
