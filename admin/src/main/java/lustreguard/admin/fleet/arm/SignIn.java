package lustreguard.admin.fleet.arm;

import java.util.List;
import lustreguard.text.Failure;

/** The ways to get a token. */
public enum SignIn {
  AUTO,
  CLI,
  ENVIRONMENT,
  MANAGED_IDENTITY;

  /**
   * What to try, in order. Managed identity asks the metadata address, where anything may be
   * listening unless this is an Azure VM.
   */
  public List<SignIn> attempts(boolean onAzureVm) {
    if (this == AUTO) {
      return onAzureVm ? List.of(ENVIRONMENT, CLI, MANAGED_IDENTITY) : List.of(ENVIRONMENT, CLI);
    }
    if (this == MANAGED_IDENTITY && !onAzureVm) {
      throw Failure.usage("--credential managed-identity needs an Azure VM, and this is not one");
    }
    return List.of(this);
  }

  String advice() {
    return switch (this) {
      case AUTO -> "run `az login`, or " + ENVIRONMENT.advice();
      case CLI -> "install the Azure CLI and run `az login`";
      case ENVIRONMENT -> "set AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET";
      case MANAGED_IDENTITY ->
          "give this VM an identity, and name a user-assigned one in AZURE_CLIENT_ID";
    };
  }
}
