package lustreguard.admin.fleet.arm;

import com.azure.core.management.AzureEnvironment;
import lustreguard.text.Text;

/** The public cloud and the sovereign ones. */
public enum Cloud {
  PUBLIC("AzureCloud"),
  US_GOVERNMENT("AzureUSGovernment"),
  CHINA("AzureChinaCloud");

  private final String cliName;

  Cloud(String cliName) {
    this.cliName = cliName;
  }

  /** Accepts the Azure CLI's name for the cloud too. */
  public boolean isCalled(String name) {
    return name.equalsIgnoreCase(Text.label(this)) || name.equalsIgnoreCase(cliName);
  }

  public Endpoint endpoint() {
    return Endpoint.parse(environment().getResourceManagerEndpoint());
  }

  String authority() {
    return environment().getActiveDirectoryEndpoint();
  }

  String tokenScope() {
    return endpoint().url() + ".default";
  }

  private AzureEnvironment environment() {
    return switch (this) {
      case PUBLIC -> AzureEnvironment.AZURE;
      case US_GOVERNMENT -> AzureEnvironment.AZURE_US_GOVERNMENT;
      case CHINA -> AzureEnvironment.AZURE_CHINA;
    };
  }
}
