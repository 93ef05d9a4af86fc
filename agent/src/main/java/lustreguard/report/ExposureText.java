package lustreguard.report;

import java.util.Optional;
import lustreguard.shield.Exposure;
import lustreguard.text.Text;
import org.jspecify.annotations.Nullable;

/** What a sudden death would cost, in words. What is not known is said to be unknown. */
public final class ExposureText {
  private final Optional<Exposure> exposure;

  public ExposureText(@Nullable Exposure exposure) {
    this.exposure = Optional.ofNullable(exposure);
  }

  public boolean isKnown() {
    return exposure.map(Exposure::unwrittenBytes).isPresent()
        && exposure.map(Exposure::lockedObjects).isPresent();
  }

  public String shield() {
    return exposure.filter(Exposure::shield).isPresent() ? "on" : "off";
  }

  public String stakes() {
    return exposure.map(Exposure::unwrittenBytes).map(Text::bytes).orElse("an unknown amount")
        + " of unwritten data, and locks on "
        + exposure
            .map(Exposure::lockedObjects)
            .map(number -> Text.count(number, "object"))
            .orElse("an unknown number of objects");
  }
}
