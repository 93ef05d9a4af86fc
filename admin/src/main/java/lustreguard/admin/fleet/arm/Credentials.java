package lustreguard.admin.fleet.arm;

import com.azure.core.credential.TokenCredential;
import com.azure.identity.AzureCliCredentialBuilder;
import com.azure.identity.ChainedTokenCredentialBuilder;
import com.azure.identity.EnvironmentCredentialBuilder;
import com.azure.identity.ManagedIdentityCredentialBuilder;
import java.time.Duration;
import lustreguard.events.AzureVm;

/** Builds azure-identity's credentials. Its default chain would probe for managed identity. */
public final class Credentials {
  private Credentials() {}

  public static TokenCredential of(Target target) {
    ChainedTokenCredentialBuilder chain = new ChainedTokenCredentialBuilder();
    for (SignIn attempt :
        target.signIn().attempts(AzureVm.isIdentifiedBy(AzureVm.ASSET_TAG_FILE))) {
      chain.addLast(of(attempt, target));
    }
    return chain.build();
  }

  private static TokenCredential of(SignIn attempt, Target target) {
    return switch (attempt) {
      // Naming the subscription makes the CLI pick the account and the tenant that own it.
      case CLI ->
          new AzureCliCredentialBuilder()
              .subscription(target.subscription())
              .processTimeout(Duration.ofSeconds(30))
              .build();
      case ENVIRONMENT ->
          new EnvironmentCredentialBuilder().authorityHost(target.cloud().authority()).build();
      case MANAGED_IDENTITY ->
          new ManagedIdentityCredentialBuilder().clientId(System.getenv("AZURE_CLIENT_ID")).build();
      case AUTO -> throw new IllegalArgumentException("auto stands for several attempts");
    };
  }
}
