package lustreguard.cyclecloud;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Leaves jetpack's scripts as the other projects would have had them without the agent. */
public final class HookRemoval {
  private HookRemoval() {}

  public static void run(Path jetpackHome) throws IOException {
    Path relay = HookRelay.in(jetpackHome);
    Path scripts = relay.resolveSibling("");
    List<HookScript> hooks = HookScript.all(jetpackHome);
    List<Path> files = filesBelow(scripts);
    files.remove(relay);
    // A project that chains a hook renames or copies it, so the agent's line may be in any file.
    for (Path file : files) {
      String text = HookFile.read(file);
      if (text.indexOf('\0') < 0 && HookText.hasOurs(text)) {
        String theirs = HookText.theirs(text);
        if (theirs.isEmpty() && hooks.stream().anyMatch(hook -> hook.file().equals(file))) {
          Files.delete(file);
        } else {
          // Whoever chained it still calls it.
          HookFile.write(file, theirs.isEmpty() ? HookText.BASH : theirs);
        }
      }
    }
    for (MovedHook moved : MovedHook.allBeside(scripts)) {
      giveBack(moved, files);
    }
    for (HookScript hook : hooks) {
      hook.takeBackFragments();
    }
    Files.deleteIfExists(relay);
  }

  /** One whose caller has been added to has to stay. */
  private static void giveBack(MovedHook moved, List<Path> files) throws IOException {
    boolean isNeeded = false;
    for (Path file : files) {
      String text = HookFile.read(file);
      if (text.equals(moved.caller())) {
        moved.giveBack(file);
      } else {
        isNeeded |= moved.isCalledBy(text);
      }
    }
    if (!isNeeded) {
      moved.dissolve();
    }
  }

  private static List<Path> filesBelow(Path directory) {
    List<Path> files = new ArrayList<>();
    for (Path entry : HookFile.list(directory)) {
      files.addAll(Files.isDirectory(entry, NOFOLLOW_LINKS) ? filesBelow(entry) : List.of(entry));
    }
    return files;
  }
}
