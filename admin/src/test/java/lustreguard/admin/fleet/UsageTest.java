package lustreguard.admin.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import lustreguard.admin.AdminMain;
import lustreguard.admin.fleet.Operator.Result;
import lustreguard.record.Version;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bad usage ends with status 2, before any sign-in or request. */
final class UsageTest extends FleetFixture {
  @AfterEach
  void nothingWasTouched() {
    assertThat(operator.signIns).isEmpty();
    assertThat(arm.calls(".*")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          audit --cloud mars                 | one of public, us-government, china, not "mars"
          audit --credential password        | one of auto, cli, environment, managed-identity
          audit --resource-group a/b         | "a/b" is not the name of a resource group
          audit --resource-group ..          | ".." is not the name of a resource group
          audit --clutser prod               | --cluster
          drill                              | NODE
          drill a b                          | 'b'
          drill a --timeout 5                | "5" is not a time such as 90s or 20m
          drill a --report-timeout 0s        | "0s" is not between 0s and 24h
          drill a --reports no/such/place    | no/such/place is not a directory
          """)
  void namesTheMistake(String arguments, String expected) {
    Result result = operator.run(arguments.split(" ", -1));
    assertThat(result.err()).contains(expected);
    assertThat(result.status()).isEqualTo(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "My Subscription", "a/../b", "a?b"})
  void refusesWhatCannotBeASubscriptionId(String subscription) {
    operator.subscription = subscription;
    assertThat(operator.run("audit").complaint(2)).contains("is not a subscription ID");
  }

  @Test
  void theEntryPointHasTheCommandsAndTheirVersion() {
    StringWriter out = new StringWriter();
    AdminMain.commandLine().setOut(new PrintWriter(out)).execute("fleet", "drill", "--version");
    assertThat(out.toString().strip()).isEqualTo("lustre-guard " + Version.current());
  }

  @Test
  void doesNotRepeatAPasswordInTheEndpoint() {
    operator.endpoint = arm.url().replace("//", "//me:hunter2@");
    assertThat(operator.run("audit").complaint(2))
        .startsWith("--endpoint takes")
        .doesNotContain("hunter2");
  }
}
