package lustreguard.install;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every shape in which jetpack may hand the real agent the template's keys. */
@Tag("system")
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
    Result result = pipe(json, "settings --from-json");

    assertThat(result.status()).as(result.output()).isEqualTo(status);
    assertThat(result.output()).contains(expected).doesNotContain("hunter2", "password");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"mgs_ip": "10.0.0.4", "mount_options": ["ro", "flock"]} | 0 | options=ro,flock
          {"amlfs": {"b": {"mgs_ip": "10.0.0.4", "mount_point": "/b"}}} | 0 | point=/b
          {"cyclecloud": {"password": "hunter2"}, "amlfs": {"install_client": true}} | 0 | client=true
          {"cyclecloud": {"password": "hunter2"}} | 0 | client=false
          {"amlfs": {"mgsip": "hunter2"}} | 2 | did you mean amlfs.mgs_ip?
          """)
  void theMountsKeysLikewise(String json, int status, String expected) throws Exception {
    Result result = pipe(json, "mount-keys");

    assertThat(result.status()).as(result.output()).isEqualTo(status);
    assertThat(result.output()).contains(expected).doesNotContain("hunter2", "password");
  }

  @Test
  void aFaultInAnOutputSettingIsOnlyAWarningToTheInstaller() throws Exception {
    String json = "{\"grace\": \"9s\", \"report_dir\": \"records\"}";

    assertThat(pipe(json, "settings --from-json").status()).isEqualTo(2);
    assertThat(pipe(json, "settings --from-json --lenient").succeeded())
        .contains("warning: lustre_guard.report_dir", "grace = 9s\nreport-dir = records\n");
  }

  private static Result pipe(String json, String command) throws Exception {
    Checkout.requireNamespaces();
    return Checkout.isolated(
        "sh",
        "-c",
        "echo \"$1\" | PATH= JAVA_HOME=$2 \"$3\" " + command,
        "sh",
        json,
        System.getProperty("java.home"),
        Checkout.ROOT + "/agent/target/dist/bin/lustre-guard");
  }
}
