package lustreguard.scheduler.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import lustreguard.scheduler.Warning;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WarningTest {
  private static Optional<String> askedBy(String script) {
    return BatchScript.signalIn("#!/bin/bash\n" + script, 0)
        .flatMap(Warning::parse)
        .map(Warning::toString);
  }

  @ParameterizedTest
  @CsvSource({
    "USR1,USR1",
    "B:USR1@60,B:USR1",
    "b:sigusr2,B:USR2",
    "' B: 10 @ 5',B:USR1",
    "RB:TERM@0,B:TERM",
    "BR:INT,B:INT",
    "R:XCPU,XCPU",
    "BUSR1,B:USR1",
    "BUS,BUS",
    "B:40,B:40"
  })
  void aSignalIsReadInEveryFormThatSbatchTakes(String asked, String meant) {
    assertThat(Warning.parse(asked)).map(Warning::toString).contains(meant);
    assertThat(Warning.parse(meant)).isEqualTo(Warning.parse(asked));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "B:", "0", "65", "KILL", "B:9", "SIGSTOP", "USR3", "USR1 --full", "-1"})
  void whatNoJobCouldActOnIsNoWarning(String asked) {
    assertThat(Warning.parse(asked)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "#SBATCH --signal=B:USR1@60",
        "#SBATCH --signal B:USR1@60",
        "#SBATCH\t-N 1 --sig='B:USR1' # --signal=HUP",
        "#SBATCH --signal=\"B:USR1@60\"\r",
        "\n  # a comment\n\n#SBATCH --signal=B:USR1",
        "#SBATCH --signal=HUP\n#SBATCH --signal=B:USR1",
        "#SBATCH --signal=B:USR1\nmodule load x\n#SBATCH --signal=HUP"
      })
  void theLastDirectiveBeforeTheFirstCommandCounts(String script) {
    assertThat(askedBy(script)).contains("B:USR1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "##SBATCH --signal=USR1",
        "# SBATCH --signal=USR1",
        " #SBATCH --signal=USR1",
        "#SBATCH -N 1 #--signal=USR1",
        "#SBATCH --comment='try --signal=USR1'",
        "#SBATCH --signal",
        "set -e\n#SBATCH --signal=USR1"
      })
  void whatSbatchPassesOverAsksForNothing(String script) {
    assertThat(askedBy(script)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"0, USR1", "1, USR1", "2, USR2"})
  void aComponentInheritsFromThoseBeforeIt(int component, String meant) {
    String script = "#SBATCH --signal=USR1\n#SBATCH hetjob\n#SBATCH hetjob\n#SBATCH --signal=USR2";
    assertThat(BatchScript.signalIn(script, component)).contains(meant);
    String line = "sbatch --signal=USR1 : -N1 : --signal USR2 job.sh";
    assertThat(BatchScript.signalOnCommandLine(line, "", "/home/job.sh", component))
        .contains(meant);
  }

  @ParameterizedTest
  @CsvSource({
    "sbatch --signal=B:USR1@60 job.sh --signal=HUP, B:USR1@60",
    "/usr/bin/sbatch -J job.sh --sig B:USR1 ./job.sh, B:USR1",
    "sbatch --comment=two words --signal=HUP --signal=USR2 /home/job.sh, USR2",
    "sbatch job.sh --signal=HUP, "
  })
  void theScriptsOwnArgumentsAreNotSbatchs(String line, String meant) {
    assertThat(BatchScript.signalOnCommandLine(line, "#!/bin/sh\n", "/home/job.sh", 0))
        .isEqualTo(Optional.ofNullable(meant));
  }

  @Test
  void norAreThoseOfAWrappedCommand() {
    String script =
        "#!/bin/sh\n# This script was created by sbatch --wrap.\n\ntimeout --signal=HUP 9 app\n";
    String line = "sbatch --wrap timeout --signal=HUP 9 app";
    assertThat(BatchScript.signalOnCommandLine(line, script, "", 0)).isEmpty();
    assertThat(BatchScript.signalOnCommandLine(line + " --signal=USR1", script, "", 0))
        .contains("USR1");
  }
}
