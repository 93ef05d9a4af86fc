package lustreguard.admin.template;

import java.util.Optional;

/** Judges whether one node is told before it is deleted. */
final class NoticeCheck {
  private NoticeCheck() {}

  static void run(Node node, Verdict verdict) {
    Value enabled = node.value(NoticePeriod.SWITCH_KEY);
    Value spot = node.value("Interruptible");
    Optional<NoticePeriod> period = NoticePeriod.of(node);
    if (enabled.is("true")) {
      verdict
          .covered()
          .add(
              "terminate notification"
                  + period.map(p -> " of " + p).orElse(" on")
                  + (node.isArray() ? "" : ", from CycleCloud 8.9.1"));
      if (enabled.fromForm()) {
        verdict.notes().add("$" + enabled.parameter() + " can turn the notification off");
      }
    } else if (node.isArray()) {
      verdict
          .gaps()
          .add(
              "no sure notice of scale-in: %s %s%s"
                  .formatted(NoticePeriod.SWITCH_KEY, enabled.describe(), Checker.PATCH));
    } else if (NoticePatch.suits(node)) {
      verdict
          .notes()
          .add(
              "no sure terminate notification, so it releases at shutdown; from CycleCloud 8.9.1 a single node can have one"
                  + Checker.PATCH);
    }
    Value timeout = node.value(NoticePeriod.TIMEOUT_KEY);
    if (timeout.isOpen()) {
      verdict
          .unevaluated()
          .add(
              "%s %s; it must come to 5m to 15m"
                  .formatted(NoticePeriod.TIMEOUT_KEY, timeout.describe()));
    } else if (timeout.isSet()
        && period.isEmpty()
        && (node.isArray() || (enabled.is("true") && NoticePatch.suits(node)))) {
      verdict
          .gaps()
          .add(
              "%s must be 5m to 15m, but %s%s"
                  .formatted(NoticePeriod.TIMEOUT_KEY, timeout.describe(), Checker.PATCH));
    }
    if (node.maybeSpot()) {
      verdict
          .notes()
          .add(
              (spot.alwaysTrue() ? "Spot" : "if Spot")
                  + ": an eviction gives 30 s at best, and scale-in relies on a clean shutdown");
    }
    verdict.noteIfComputed(NoticePeriod.SWITCH_KEY, enabled);
    verdict.noteIfComputed("Interruptible", spot);
  }
}
