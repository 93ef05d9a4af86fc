package lustreguard.settings;

import java.util.Optional;
import okhttp3.HttpUrl;

/** Promise 5: Azure's metadata address is contacted only from an Azure VM. */
public final class Endpoint {
  private static final String AZURE_HOST = "169.254.169.254";

  public static final String NOT_AZURE =
      "this is not an Azure VM, so there are no scheduled events to poll. Try lustre-guard demo,"
          + " or start lustre-guard simulate and give its address as --endpoint";

  private Endpoint() {}

  /** Empty if there is nothing that this machine may ask. */
  public static Optional<HttpUrl> choose(Optional<HttpUrl> given, boolean onAzure) {
    return Optional.of(given.orElseGet(() -> HttpUrl.get("http://" + AZURE_HOST)))
        .filter(url -> onAzure || !isAzure(url));
  }

  public static boolean isAzure(HttpUrl url) {
    return url.host().equals(AZURE_HOST);
  }
}
