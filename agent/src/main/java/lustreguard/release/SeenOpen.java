package lustreguard.release;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import lustreguard.linux.WrittenFiles;
import lustreguard.node.Writer;
import lustreguard.node.Writers;
import lustreguard.record.FileList;

/** Every file that a release has seen open or mapped for writing, under its last name. */
final class SeenOpen {
  // In characters of paths. Each user has a part, so that one cannot use up another's.
  private static final int OWN_ALLOWANCE = 64 << 10;
  private static final int SHARED_ALLOWANCE = 4 << 20;
  private static final int COST_OF_A_FILE = SHARED_ALLOWANCE / FileList.MOST_FILES / 2;

  /**
   * One of them.
   *
   * @param pids the processes that had it when they were last seen with any file
   * @param wasOpenAtNotice whether the first search showed it
   */
  record File(
      WrittenFiles.File file,
      long uid,
      String user,
      String job,
      Set<Integer> pids,
      boolean wasOpenAtNotice) {}

  private final Map<Object, File> files = new LinkedHashMap<>();
  private final Map<Long, Integer> spentByUser = new HashMap<>();
  private int spent;
  private boolean hasSearched;
  private boolean isCut;
  private boolean isWhole;

  void add(Writers search) {
    Set<Integer> seenAgain = new HashSet<>();
    search.all().stream()
        .filter(writer -> !search.isCut() && search.isWhole() && !writer.process().exiting())
        .forEach(writer -> seenAgain.add(writer.process().pid()));
    files.values().forEach(file -> file.pids().removeAll(seenAgain));
    for (Writer writer : search.all()) {
      writer.files().forEach(file -> add(writer, file));
    }
    hasSearched = true;
    isCut |= search.isCut();
    isWhole = search.isWhole();
  }

  private void add(Writer writer, WrittenFiles.File file) {
    Object key = file.handle().isPresent() ? Map.entry(file.device(), file.handle()) : file.path();
    File earlier = files.get(key);
    long uid = writer.process().uid();
    int cost =
        file.path().length() + (earlier == null ? COST_OF_A_FILE : -earlier.file().path().length());
    if (cost > 0 && !afford(uid, cost)) {
      isCut = true;
      return;
    }
    Set<Integer> pids = earlier == null ? new HashSet<>() : earlier.pids();
    pids.add(writer.process().pid());
    String job = earlier != null && writer.job().isEmpty() ? earlier.job() : writer.job();
    files.put(
        key,
        new File(
            file,
            uid,
            writer.user(),
            job,
            pids,
            earlier == null ? !hasSearched : earlier.wasOpenAtNotice()));
  }

  private boolean afford(long uid, int cost) {
    if (spent >= SHARED_ALLOWANCE && spentByUser.getOrDefault(uid, 0) >= OWN_ALLOWANCE) {
      return false;
    }
    spent += cost;
    spentByUser.merge(uid, cost, Integer::sum);
    return true;
  }

  Collection<File> files() {
    return files.values();
  }

  boolean isCut() {
    return isCut;
  }

  /** Whether there has been a search, and every process answered the last. */
  boolean isWhole() {
    return isWhole;
  }
}
