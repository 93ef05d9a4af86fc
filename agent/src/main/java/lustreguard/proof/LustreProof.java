package lustreguard.proof;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import lustreguard.lustre.Client;
import lustreguard.lustre.Target;
import lustreguard.record.Outcome;
import lustreguard.text.Text;
import lustreguard.time.Moment;
import org.jspecify.annotations.Nullable;

/**
 * Judges a Lustre file system by sysfs. The client never shows that a server confirmed its
 * disconnect, and sysfs empties after a timeout or a forced unmount too. So it is {@code released}
 * only if no target is left and none showed a sign of not answering.
 */
public final class LustreProof implements Proof {
  // An unanswered disconnect takes 5 s at the least.
  private static final Duration UNANSWERED = Duration.ofSeconds(3);

  private static final int MOST_REASONS = 20;
  private static final String LOSS = "files that were being written may have holes";

  private final Map<String, Moment> troubledSince = new HashMap<>();
  private final Map<String, String> doubts = new LinkedHashMap<>();
  private final Set<String> seenWithoutLocks = new HashSet<>();
  private Presence presence = new Presence(true, List.of(), false);
  private @Nullable List<Target> targets;
  private @Nullable Moment tearingDownSince;
  private boolean hasReading;
  private boolean unmounting;

  /** Takes the doubts of an earlier process. */
  public LustreProof(List<String> earlierDoubts) {
    earlierDoubts.forEach(doubt -> doubts.put(doubt, doubt));
  }

  @Override
  public void saw(Presence reading, Moment now) {
    if (tearingDownSince != null && now.since(tearingDownSince).compareTo(UNANSWERED) > 0) {
      doubts.put("teardown", "its disconnect took more than " + Text.duration(UNANSWERED));
    }
    presence = reading;
    hasReading = true;
    boolean tearingDown = reading.clients().stream().anyMatch(Client::tearingDown);
    tearingDownSince = tearingDown ? requireNonNullElse(tearingDownSince, now) : null;
  }

  @Override
  public void sawTargets(List<Target> read, Moment now) {
    targets = read;
    read.forEach(target -> judge(target, now));
  }

  private void judge(Target target, Moment now) {
    if (target.lockedObjects() == 0) {
      seenWithoutLocks.add(target.name());
    }
    Optional<String> trouble = target.trouble();
    if (trouble.isEmpty()) {
      troubledSince.remove(target.name());
      if (!target.state().isEmpty()) {
        doubts.remove(target.name());
      }
    } else if (!unmounting
        || now.since(troubledSince.computeIfAbsent(target.name(), unused -> now))
                .compareTo(UNANSWERED)
            > 0) {
      doubts.putIfAbsent(target.name(), trouble.get());
    }
  }

  @Override
  public void sawWithoutLocks(String target) {
    seenWithoutLocks.add(target);
  }

  @Override
  public void beginLastFlush() {
    seenWithoutLocks.clear();
  }

  @Override
  public void beginUnmount() {
    unmounting = true;
  }

  @Override
  public void noteLoss(boolean isLost) {
    if (isLost) {
      doubts.put(LOSS, LOSS);
    } else {
      doubts.remove(LOSS);
    }
  }

  @Override
  public boolean isGone() {
    return !presence.present();
  }

  @Override
  public boolean isTearingDown() {
    return presence.unmounting()
        || (!presence.clients().isEmpty()
            && presence.clients().stream().allMatch(Client::tearingDown));
  }

  @Override
  public List<String> targetNames() {
    return presence.clients().stream().flatMap(client -> client.targets().stream()).toList();
  }

  @Override
  public Outcome outcome() {
    if (isGone()) {
      return reasons(target -> false).isEmpty() ? Outcome.RELEASED : Outcome.UNCONFIRMED;
    }
    Set<String> clean =
        lastTargets().stream()
            .filter(target -> target.lockedObjects() == 0 && target.dirtyBytes() == 0)
            .map(Target::name)
            .collect(toSet());
    // A target that was given up has forgotten its locks, but the server has not.
    return !presence.clients().isEmpty()
            && clean.containsAll(targetNames())
            && !doubts.containsKey(LOSS)
        ? Outcome.LOCKS_DROPPED
        : Outcome.HELD;
  }

  @Override
  public List<String> reasons(Predicate<String> isSilent) {
    Set<String> reasons = new LinkedHashSet<>(doubts.values());
    if (isGone() && targets == null) {
      reasons.add("it disconnected before its connections could be read");
    } else if (!isGone() && presence.clients().isEmpty()) {
      reasons.add(
          hasReading
              ? "/sys/fs/lustre shows no client for it, so nothing can be proved"
              : "/sys/fs/lustre cannot be read");
    }
    int unlisted = 0;
    for (Target target : lastTargets()) {
      boolean isBusy = target.lockedObjects() > 0 || target.dirtyBytes() > 0;
      if (isGone()) {
        // With no state to read, an answered drop is the only sign that the server was there.
        if (target.state().isEmpty()
            && target.lockedObjects() > 0
            && !seenWithoutLocks.contains(target.name())) {
          reasons.add(target.label() + " never gave up its locks");
        }
      } else if (isBusy && reasons.size() >= MOST_REASONS) {
        unlisted++;
      } else if (isBusy) {
        reasons.add(
            target.label()
                + " has "
                + Text.count(target.lockedObjects(), "locked object")
                + " and "
                + (target.dirtyBytes() < 0
                    ? "an unknown amount unwritten"
                    : Text.count(target.dirtyBytes(), "unwritten byte"))
                + (isSilent.test(target.name()) ? ", and has not answered" : ""));
      }
    }
    if (unlisted > 0) {
      reasons.add("locks or unwritten data are left on " + Text.count(unlisted, "more target"));
    }
    return List.copyOf(reasons);
  }

  private List<Target> lastTargets() {
    return requireNonNullElse(targets, List.of());
  }

  @Override
  public List<String> doubts() {
    return doubts.isEmpty() ? List.of() : List.copyOf(doubts.values());
  }
}
