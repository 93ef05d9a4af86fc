package lustreguard.admin.fleet.arm;

import java.net.URL;
import lustreguard.text.Failure;
import okhttp3.HttpUrl;

/** The address of Resource Manager: the only place that the token is sent to. */
public record Endpoint(HttpUrl url) {
  public static Endpoint parse(String text) {
    HttpUrl url = HttpUrl.parse(text);
    // The text is not repeated, because a mistaken one may hold a password.
    if (url == null || !url.equals(origin(url))) {
      throw Failure.usage(
          "--endpoint takes a scheme, a host and a port only, such as https://arm.example:8443");
    }
    Endpoint endpoint = new Endpoint(url);
    if (!url.isHttps() && !endpoint.isLoopback()) {
      throw Failure.usage("--endpoint needs https, except on loopback: requests carry your token");
    }
    return endpoint;
  }

  boolean isLoopback() {
    return url.host().matches("localhost|::1|127(\\.(25[0-5]|2[0-4]\\d|1?\\d?\\d)){3}");
  }

  /** Judged by the parser that will make the connection, so that the two cannot disagree. */
  boolean serves(URL request) {
    HttpUrl parsed = HttpUrl.get(request);
    return parsed != null && origin(parsed).equals(url);
  }

  private static HttpUrl origin(HttpUrl url) {
    return new HttpUrl.Builder().scheme(url.scheme()).host(url.host()).port(url.port()).build();
  }

  @Override
  public String toString() {
    return url.toString().replaceFirst("/$", "");
  }
}
