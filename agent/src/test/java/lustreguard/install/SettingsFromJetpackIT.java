package lustreguard.install;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every shape in which jetpack may hand the real agent the template's keys. */
class SettingsFromJetpackIT {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"grace": "9s"} | 0 | grace = 9s
          {"lustre_guard": {"grace": "9s"}} | 0 | grace = 9s
          {"slurm": {"password": "hunter2"}, "lustre_guard": {"grace": "9s"}} | 0 | grace = 9s
          {"cyclecloud": {"config": {"password": "hunter2"}}, "grace": "hunter2"} | 0 | ''
          {"lustre_guard": {"grace": "9s"}, "password": hunter2} | 2 | not valid JSON
          """)
  void takesItsOwnKeysAndRepeatsNothingElse(String json, int status, String expected)
      throws Exception {
    Checkout.requireNamespaces();
    Result result =
        Checkout.isolated(
            "sh",
            "-c",
            "echo \"$1\" | PATH= JAVA_HOME=$2 \"$3\" settings --from-json",
            "sh",
            json,
            System.getProperty("java.home"),
            Checkout.ROOT + "/agent/target/dist/bin/lustre-guard");
    assertThat(result.status()).as(result.output()).isEqualTo(status);
    assertThat(result.output()).contains(expected).doesNotContain("hunter2", "password");
  }
}
