package lustreguard.settings;

import java.util.stream.Stream;
import okhttp3.HttpUrl;

/** The three webhook settings. */
public record WebhookOptions(HttpUrl url, Format format, boolean onlyOnTrouble) {
  /** The values of {@code webhook-format}. */
  public enum Format {
    RECORD,
    SLACK,
    TEAMS
  }

  /** A Teams workflow may answer 202 to any JSON, so no post would reveal this mistake. */
  public boolean mayGoUnseen() {
    return format != Format.TEAMS
        && Stream.of(".logic.azure.com", ".api.powerplatform.com", ".webhook.office.com")
            .anyMatch(url.host()::endsWith);
  }

  @Override
  public String toString() {
    return "a webhook whose URL is a secret";
  }
}
