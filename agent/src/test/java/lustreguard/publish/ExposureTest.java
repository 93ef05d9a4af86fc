package lustreguard.publish;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import lustreguard.shield.Exposure;
import lustreguard.text.JsonCodec;
import org.junit.jupiter.api.Test;

/** What a sudden death would cost, as {@code status}, {@code check} and the metrics show it. */
class ExposureTest {
  private static Status status(String exposureKey) throws IOException {
    return JsonCodec.EXACT.beanFrom(
        Status.class,
        """
        {"agent": {"pid": 1, "version": "1", "startedAt": "%s", "endpoint": "", "dryRun": false},
         "polling": {"successes": 1, "failures": 0}, "guarded": [], "events": []%s}"""
            .formatted(Instant.EPOCH, exposureKey));
  }

  private static String metrics(Status status) {
    return Metrics.render(
        new MetricsSnapshot(status, Map.of(), Map.of(), Map.of(), 0, Optional.empty()));
  }

  @Test
  void whatIsKnownIsShown() throws IOException {
    Status status =
        status(
            ", \"exposure\": {\"shield\": true, \"unwrittenBytes\": 5368709120, \"lockedObjects\": 0}");
    ExposureText text = new ExposureText(status.exposure());
    assertThat(text.shield()).isEqualTo("on");
    assertThat(text.stakes()).isEqualTo("5.0 GiB of unwritten data, and locks on 0 objects");
    assertThat(metrics(status).lines())
        .contains(
            "lustre_guard_shield_enabled 1",
            "lustre_guard_unwritten_bytes 5368709120",
            "lustre_guard_locked_objects 0");
  }

  @Test
  void whatIsUnknownIsNeverZero() throws IOException {
    String unknown = JsonCodec.EXACT.asString(new Exposure(false, null, null));
    Status status = status(", \"exposure\": " + unknown);
    ExposureText text = new ExposureText(status.exposure());
    assertThat(text.isKnown()).isFalse();
    assertThat(text.stakes()).contains("unknown amount", "unknown number").doesNotContain("0");
    assertThat(metrics(status)).doesNotContain("unwritten_bytes", "locked_objects");
  }
}
