package lustreguard.publish;

import lustreguard.shield.Exposure;
import lustreguard.text.Text;

/** What a sudden death would cost, in words. What is not known is said to be unknown. */
public record ExposureText(Exposure exposure) {
  public boolean isKnown() {
    return exposure.unwrittenBytes() != null && exposure.lockedObjects() != null;
  }

  public String shield() {
    return exposure.shield() ? "on" : "off";
  }

  public String stakes() {
    Long bytes = exposure.unwrittenBytes();
    Long objects = exposure.lockedObjects();
    return (bytes == null ? "an unknown amount" : Text.bytes(bytes))
        + " of unwritten data, and locks on "
        + (objects == null ? "an unknown number of objects" : Text.count(objects, "object"));
  }
}
