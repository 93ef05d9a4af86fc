package lustreguard.cli;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import lustreguard.events.Event;
import lustreguard.linux.Host;
import lustreguard.restore.Restore;
import lustreguard.scheduler.detection.Schedulers;
import lustreguard.settings.Settings;
import lustreguard.state.Evicting;
import lustreguard.state.HandledEvents;
import lustreguard.state.SavedState;
import lustreguard.state.Store;
import lustreguard.text.Text;
import lustreguard.time.Deadline;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Undo a release: unseal, mount again as before, and reopen the node.")
final class RestoreCommand extends NodeCommand {
  @Option(names = "--json", description = "Print the result as JSON.")
  private boolean json;

  private final List<String> lines = new ArrayList<>();
  // Each step that is reached adds its keys.
  private final Map<String, Object> result = new LinkedHashMap<>();

  @Override
  public Integer call() throws IOException {
    Settings settings = settings();
    requireRoot();
    Host.detachFromCaller();
    Wiring wiring = new Wiring(settings, CLOCK, openJournal());
    result.put("dryRun", settings.dryRun());
    boolean succeeded = true;
    if (settings.dryRun()) {
      List<String> points = Restore.pending(wiring.store);
      result.put("mounts", points.stream().map(point -> Map.of("point", point)).toList());
      points.forEach(point -> lines.add("would mount " + point + " again"));
      lines.add("this is a dry run: nothing was changed");
    } else {
      dismissEvents(wiring);
      // A node that is open without its file systems would fail every job that it is given.
      succeeded = remount(wiring.store) && reopen(wiring);
    }
    if (json) {
      print(result);
    } else {
      (lines.isEmpty() ? List.of("nothing to restore") : lines).forEach(this::say);
    }
    return succeeded ? 0 : 1;
  }

  /** Or the agent would release the file systems again at its next poll. */
  private void dismissEvents(Wiring wiring) throws IOException {
    Optional<List<Event>> pending = wiring.control().dismiss();
    if (pending.isEmpty()) {
      SavedState saved = wiring.savedState();
      if (!saved.evicting().equals(Evicting.NONE)) {
        wiring.store.clear(Evicting.FILE);
      }
      saved
          .progress()
          .map(progress -> progress.event().id())
          .filter(id -> !id.isEmpty())
          .ifPresent(
              id -> wiring.store.write(HandledEvents.FILE, saved.handled().withDismissed(id)));
    }
    List<Event> events = pending.orElse(List.of());
    result.put("dismissed", events);
    for (Event event : events) {
      lines.add(
          "warning: Azure still lists "
              + event.label()
              + ", which the agent now ignores: the VM may be taken without another release");
    }
  }

  private boolean remount(Store store) throws IOException {
    List<Restore.Result> mounts = Restore.run(store, CLOCK, () -> true);
    result.put("mounts", mounts);
    for (Restore.Result mount : mounts) {
      lines.add(
          mount.problem() == null
              ? "mounted " + mount.point() + " from " + mount.source()
              : "cannot mount "
                  + mount.point()
                  + ": "
                  + mount.problem()
                  + "; mend that, and run restore again");
    }
    return mounts.stream().allMatch(mount -> mount.problem() == null);
  }

  private boolean reopen(Wiring wiring) {
    Deadline deadline = CLOCK.after(Schedulers.REOPEN_LIMIT);
    wiring.node.learn(deadline);
    try {
      Schedulers.Reopening reopening = wiring.schedulers.reopen(() -> true, deadline);
      result.put("scheduler", Text.label(reopening));
      if (reopening == Schedulers.Reopening.REOPENED) {
        lines.add("reopened this node in the scheduler");
      }
      return true;
    } catch (IOException e) {
      result.put("scheduler", "failed");
      result.put("schedulerProblem", Text.reason(e));
      lines.add(
          "cannot reopen this node in the scheduler: "
              + Text.reason(e)
              + "; run restore again when it answers");
      return false;
    }
  }
}
