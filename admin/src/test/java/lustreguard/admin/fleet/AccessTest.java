package lustreguard.admin.fleet;

import static lustreguard.admin.fleet.Replies.emptyPage;
import static lustreguard.admin.fleet.Replies.error;
import static lustreguard.admin.fleet.Replies.hangUp;
import static lustreguard.admin.fleet.Replies.status;
import static lustreguard.admin.fleet.Resources.arrayTags;
import static lustreguard.admin.fleet.Resources.notified;
import static lustreguard.admin.fleet.Resources.uniformSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.azure.core.exception.ClientAuthenticationException;
import com.azure.identity.CredentialUnavailableException;
import java.util.ArrayList;
import java.util.List;
import lustreguard.admin.fleet.Operator.Result;
import lustreguard.admin.fleet.arm.SignIn;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

/** Signing in, being turned away, and where the token may go. */
final class AccessTest extends FleetFixture {
  @AutoClose private final FakeArm elsewhere = new FakeArm();

  @ParameterizedTest
  @CsvSource({
    "auto, AUTO, az login",
    "CLI, CLI, az login",
    "environment, ENVIRONMENT, AZURE_CLIENT_SECRET",
    "managed-identity, MANAGED_IDENTITY, give this VM an identity"
  })
  void notSignedInIsOneLineWithTheCure(String option, SignIn meant, String cure) {
    operator.credential = request -> Mono.error(new CredentialUnavailableException("a\nb\nc"));
    assertThat(operator.run("audit", "--credential", option).complaint(1))
        .startsWith("not signed in to Azure: ")
        .contains(cure);
    assertThat(operator.signIns.get(0).signIn()).isEqualTo(meant);
    assertThat(arm.calls(".*")).isEmpty();
  }

  @Test
  void aFailedSignInGivesItsRootCause() {
    Exception cause =
        new IllegalStateException("AADSTS7000215: Invalid client secret.\r\nTrace ID: 1");
    operator.credential =
        request -> Mono.error(new ClientAuthenticationException("chain", null, cause));
    assertThat(operator.run("audit").complaint(1))
        .isEqualTo("could not sign in to Azure: AADSTS7000215: Invalid client secret. Trace ID: 1");
  }

  @ParameterizedTest
  @CsvSource({
    "401, InvalidAuthenticationTokenTenant, not signed in to this subscription",
    "403, AuthorizationFailed, no permission to list the scale sets in resource group rg",
    "403, RequestDisallowedByPolicy, HTTP 403 RequestDisallowedByPolicy: Azure's words.",
    "404, SubscriptionNotFound, subscription " + Resources.SUBSCRIPTION + " is unknown",
    "400, InvalidSubscriptionId, subscription " + Resources.SUBSCRIPTION + " is unknown",
    "404, ResourceGroupNotFound, has no resource group rg"
  })
  void aRefusalIsOneLineFromEitherCommand(int status, String code, String expected) {
    arm.always(".*", error(status, code, "Azure's words."));
    Result audit = operator.run("audit", "--resource-group", "rg");
    assertThat(audit.complaint(1)).contains(expected);
    assertThat(audit.out()).isEmpty();
    assertThat(operator.run("drill", "x", "--resource-group", "rg").complaint(1))
        .contains(expected);
  }

  @Test
  void aGatewaysErrorPageIsOneLine() {
    arm.always(
        ".*", status(502).setHeader("Content-Type", "text/html").body("<html>\nBad\n</html>"));
    assertThat(operator.run("audit").complaint(1))
        .startsWith("cannot list the scale sets: HTTP 502");
  }

  @Test
  void anEndpointThatHangsUpIsNamed() {
    arm.always(".*", hangUp());
    assertThat(operator.run("audit").complaint(1)).contains("no usable reply from " + arm.url());
  }

  @ParameterizedTest
  @CsvSource({
    "public, https://management.azure.com/.default",
    "us-government, https://management.usgovcloudapi.net/.default",
    "AzureChinaCloud, https://management.chinacloudapi.cn/.default"
  })
  void asksOnceForATokenOfTheChosenCloud(String cloud, String scope) {
    List<String> asked = new ArrayList<>();
    operator.credential =
        request -> {
          asked.addAll(request.getScopes());
          return Operator.FIXED.getToken(request);
        };
    assertThat(operator.run("audit", "--cloud", cloud).out()).contains("No scale set or VM");
    assertThat(asked).containsExactly(scope);
  }

  @Test
  void hidesATokenThatAReplyRepeats() {
    arm.always(".*", error(401, "Bad", "Got " + Operator.TOKEN + " and eyJhbGciOiJub25lIn0.e30.x"));
    assertThat(operator.run("audit").complaint(1)).contains("Got [token] and [token]");
  }

  @ParameterizedTest
  @ValueSource(strings = {FakeArm.SCALE_SETS, FakeArm.VMS, FakeArm.LUSTRE})
  void followsNoNextLinkToAnotherServer(String list) {
    arm.always(list, emptyPage(elsewhere.url() + "/next"));
    assertThat(operator.run("audit").complaint(1))
        .endsWith("leads to " + elsewhere.url() + ", and the token goes only to " + arm.url());
    assertThat(elsewhere.calls(".*")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {301, 302, 307, 308})
  void followsNoRedirect(int code) {
    arm.always(".*", status(code).setHeader("Location", elsewhere.url() + "/moved"));
    assertThat(operator.run("audit").complaint(1)).contains("HTTP " + code);
    assertThat(elsewhere.calls(".*")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"Location", "Azure-AsyncOperation"})
  void followsNoOperationToAnotherServer(String header) {
    arm.add(notified(uniformSet("hpc", arrayTags("prod", "hpc"))), 1);
    arm.always(FakeArm.CHANGE, status(202).setHeader(header, elsewhere.url() + "/operation"));
    assertThat(operator.run("drill", "hpc_0", "--yes").complaint(1))
        .contains("accepted", "the token goes only to " + arm.url());
    assertThat(elsewhere.calls(".*")).isEmpty();
  }
}
