package lustreguard.admin.fleet.arm;

import lustreguard.text.Failure;
import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;

/** Which part of Azure a command works on, and how it signs in there. */
public record Target(
    Cloud cloud,
    Endpoint endpoint,
    SignIn signIn,
    String subscription,
    @Nullable String resourceGroup) {

  public Target {
    // Both become part of a URL's path.
    if (!subscription.matches("[A-Za-z0-9][A-Za-z0-9-]{0,63}")) {
      throw Failure.usage(
          Text.quote(subscription) + " is not a subscription ID; `az account list` shows them");
    }
    if (resourceGroup != null && !resourceGroup.matches("[\\p{L}\\p{N}_().-]{1,90}(?<!\\.)")) {
      throw Failure.usage(Text.quote(resourceGroup) + " is not the name of a resource group");
    }
  }

  /** "subscription S" or "resource group G". */
  public String scope() {
    return resourceGroup == null
        ? "subscription " + subscription
        : "resource group " + resourceGroup;
  }
}
