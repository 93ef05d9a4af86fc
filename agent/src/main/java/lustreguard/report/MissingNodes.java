package lustreguard.report;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import lustreguard.publish.Author;
import lustreguard.publish.NodeNote;
import lustreguard.record.EventRecord;
import lustreguard.time.NoticeTimes;
import org.jspecify.annotations.Nullable;

/**
 * Sets the nodes' notes against their records, to find those that went without one.
 *
 * @param exits with a record or not, oldest first
 * @param running nodes that have been heard of lately, and have not gone
 * @param releasing releases whose process is seen to be running
 * @param stopped when agents were stopped on nodes that left no record
 */
record MissingNodes(List<NodeExit> exits, int running, int releasing, List<Instant> stopped) {
  /** A release that was noted this recently may not have had time to end. */
  private static final Duration RECENT = Duration.ofMinutes(2);

  /** The function says whether a note's author is running, if that can be seen from here. */
  static MissingNodes of(
      Folder folder, Instant now, Function<Author, Optional<Boolean>> isRunning) {
    List<NodeExit> exits = new ArrayList<>(folder.records());
    Set<String> recorded = exits.stream().map(NodeExit::key).collect(toSet());
    Map<String, NodeExit> lastOfBoot = new HashMap<>();
    exits.forEach(record -> remember(record, lastOfBoot));

    int releasing = 0;
    List<NodeExit> unfinished = new ArrayList<>();
    for (Folder.Begun begun : folder.begun()) {
      NodeExit release = NodeExit.unfinished(begun.file(), begun.note().release(), false);
      // The shutdown's release may have finished what the agent's began.
      NodeExit last = lastOfBoot.get(NodeExit.boot(release.node()));
      if (recorded.contains(release.key())
          || (last != null && !last.end().isBefore(release.at()))) {
        continue;
      }
      Optional<Boolean> isAlive = isRunning.apply(begun.note().author());
      if (isAlive.orElse(false)) {
        releasing++;
      } else {
        boolean isRecent = isAlive.isEmpty() && now.isBefore(release.end().plus(RECENT));
        unfinished.add(NodeExit.unfinished(begun.file(), begun.note().release(), isRecent));
      }
    }
    unfinished.forEach(release -> remember(release, lastOfBoot));
    exits.addAll(unfinished);

    int running = 0;
    List<Instant> stopped = new ArrayList<>();
    Map<String, NavigableMap<Instant, EventRecord.NodeNames>> bearers =
        bearers(folder.nodes(), exits);
    for (Folder.Presence presence : folder.nodes()) {
      NodeNote note = presence.note();
      if (isAccountedFor(note, lastOfBoot.get(NodeExit.boot(note.node())))) {
        continue;
      }
      Optional<EventRecord.NodeNames> successor =
          Optional.ofNullable(
                  requireNonNull(bearers.get(nameOf(note.node()))).higherEntry(note.seenAt()))
              .map(Map.Entry::getValue)
              .filter(next -> !next.bootId().equals(note.node().bootId()));
      Optional<Boolean> isAlive = isRunning.apply(note.author());
      if (note.stopped()) {
        stopped.add(note.seenAt());
      } else if (isAlive.orElse(
          successor.isEmpty() && now.isBefore(note.seenAt().plus(NodeNote.SILENT_AFTER)))) {
        running += note.startedAt().isAfter(now) ? 0 : 1;
      } else if (note.mounted() || note.mountedAt() == null) {
        // Any other had let go already: by hand, or by a plain unmount.
        exits.add(silent(presence, successor, isAlive.isPresent()));
      }
    }
    exits.sort(comparing(NodeExit::at).thenComparing(NodeExit::file));
    return new MissingNodes(oneForEachRelease(exits), running, releasing, stopped);
  }

  private static void remember(NodeExit exit, Map<String, NodeExit> lastOfBoot) {
    // A node that was restored is there again, whatever its outcome was.
    if (!exit.rehearsal().equals(NodeExit.DRY_RUN) && !exit.restored()) {
      lastOfBoot.merge(
          NodeExit.boot(exit.node()), exit, BinaryOperator.maxBy(comparing(NodeExit::end)));
    }
  }

  /** A node that was released and then restored can go again. */
  private static boolean isAccountedFor(NodeNote note, @Nullable NodeExit last) {
    if (last == null || note.mountedAt() == null) {
      return last != null;
    }
    // An agent that restarts in mid-release finds the file system mounted, too.
    return !note.mountedAt()
        .isAfter(
            last.end().plus(last.fate().isGone() ? Duration.ZERO : NoticeTimes.LONGEST_NOTICE));
  }

  /** When each VM name was in use, and by whom. */
  private static Map<String, NavigableMap<Instant, EventRecord.NodeNames>> bearers(
      List<Folder.Presence> nodes, List<NodeExit> exits) {
    Map<String, NavigableMap<Instant, EventRecord.NodeNames>> bearers = new HashMap<>();
    for (Folder.Presence presence : nodes) {
      bearers
          .computeIfAbsent(nameOf(presence.note().node()), name -> new TreeMap<>())
          .put(presence.note().startedAt(), presence.note().node());
    }
    for (NodeExit exit : exits) {
      NavigableMap<Instant, EventRecord.NodeNames> uses = bearers.get(nameOf(exit.node()));
      if (uses != null && !exit.isRehearsal() && !exit.node().bootId().isEmpty()) {
        uses.put(exit.at(), exit.node());
      }
    }
    return bearers;
  }

  private static String nameOf(EventRecord.NodeNames node) {
    return (node.cluster() + " " + node.vmName()).toLowerCase(Locale.ROOT);
  }

  private static NodeExit silent(
      Folder.Presence presence, Optional<EventRecord.NodeNames> successor, boolean isHere) {
    NodeNote note = presence.note();
    String vmId = note.node().vmId();
    boolean isBack =
        !vmId.isEmpty() && successor.filter(next -> next.vmId().equals(vmId)).isPresent();
    String detail =
        successor.isPresent()
            ? (isBack ? "the same VM booted again" : "another VM has had its name since")
            : (isHere ? "its agent, on this machine, died without a word" : "silent ever since");
    return NodeExit.silent(
        presence.file(),
        note,
        note.activity().hasNothingAtStake() ? Fate.IDLE : isBack ? Fate.CRASHED : Fate.VANISHED,
        detail + (note.mounted() ? "" : "; no guarded file system was mounted"));
  }

  /** A Preempt during a Terminate's release shares it, and each has a record. The sooner counts. */
  private static List<NodeExit> oneForEachRelease(List<NodeExit> sorted) {
    List<NodeExit> kept = new ArrayList<>();
    for (NodeExit next : sorted) {
      NodeExit last = kept.isEmpty() ? null : kept.get(kept.size() - 1);
      if (last == null || !sharesRelease(last, next)) {
        kept.add(next);
      } else if (isBetterWitness(next, last)) {
        kept.set(kept.size() - 1, next);
      }
    }
    return kept;
  }

  private static boolean sharesRelease(NodeExit one, NodeExit other) {
    return one.at().equals(other.at())
        && !one.node().bootId().isEmpty()
        && one.node().equals(other.node())
        && !one.cause().equals(other.cause())
        && one.rehearsal().equals(other.rehearsal());
  }

  private static boolean isBetterWitness(NodeExit one, NodeExit other) {
    return one.fate() == other.fate()
        ? requireNonNullElse(one.notice().deadlineMs(), Long.MAX_VALUE)
            < requireNonNullElse(other.notice().deadlineMs(), Long.MAX_VALUE)
        : one.durationMs() > other.durationMs();
  }
}
