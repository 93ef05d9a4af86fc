package lustreguard.check;

import java.util.ArrayList;
import java.util.List;
import lustreguard.settings.Settings;

/** Something that {@code check} cannot vouch for, because to try it would have an effect. */
public record Untried(String subject, String message) {
  public static List<Untried> with(Settings settings) {
    List<Untried> all = new ArrayList<>();
    all.add(
        new Untried(
            "release",
            "signals, unmounts, hooks and the scheduler's orders; a rehearsal with lustre-guard simulate runs them"));
    all.add(
        new Untried(
            "notice",
            "whether Azure gives notice of a scale-in; template check and fleet audit tell"));
    if (settings.webhook().isPresent()) {
      all.add(new Untried("webhook", "a post; lustre-guard test-message sends one"));
    }
    return all;
  }
}
