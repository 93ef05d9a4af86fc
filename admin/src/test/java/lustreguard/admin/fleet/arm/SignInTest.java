package lustreguard.admin.fleet.arm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import lustreguard.text.Failure;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class SignInTest {
  @Test
  void autoTriesManagedIdentityLastAndOnlyOnAnAzureVm() {
    assertThat(SignIn.AUTO.attempts(false)).containsExactly(SignIn.ENVIRONMENT, SignIn.CLI);
    assertThat(SignIn.AUTO.attempts(true))
        .containsExactly(SignIn.ENVIRONMENT, SignIn.CLI, SignIn.MANAGED_IDENTITY);
  }

  @Test
  void managedIdentityIsRefusedElsewhere() {
    assertThatThrownBy(() -> SignIn.MANAGED_IDENTITY.attempts(false))
        .isInstanceOf(Failure.class)
        .hasMessageContaining("needs an Azure VM");
  }

  @ParameterizedTest
  @ValueSource(strings = {"CLI", "ENVIRONMENT", "MANAGED_IDENTITY"})
  void aNamedWayHasNoFallback(SignIn way) {
    assertThat(way.attempts(true)).containsExactly(way);
  }
}
