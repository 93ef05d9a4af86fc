package lustreguard.linux;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import lustreguard.time.Moment;
import org.jspecify.annotations.Nullable;

/** The paths of the directories that are written in, and which of them have to be looked up. */
final class DirectoryNames {
  /** Another client may rename a directory, and no event says so. */
  private static final Duration TRUSTED_FOR = Duration.ofSeconds(30);

  private static final int MOST_CHARACTERS = 2 << 20;

  private static final class Directory {
    @Nullable String path;
    @Nullable Moment askedAt;
    long uid = -1;
  }

  private final Map<FileHandle, Directory> directories = new HashMap<>();
  private final Set<FileHandle> wanted = new HashSet<>();
  // A rename may overtake the lookup of these.
  private final Set<FileHandle> asked = new HashSet<>();
  private int characters;

  /** A user who has rights there is kept, in case root has none. */
  void use(FileHandle handle, long uid, Moment now) {
    Directory directory = directories.computeIfAbsent(handle, unused -> new Directory());
    directory.uid = uid < 0 ? directory.uid : uid;
    if (directory.askedAt == null || directory.askedAt.plus(TRUSTED_FOR).isBefore(now)) {
      directory.askedAt = now;
      wanted.add(handle);
    }
  }

  /** Directories of these names have been renamed, and may be anywhere in a path. */
  void renamed(Set<String> names) {
    directories.forEach(
        (handle, directory) -> {
          if (asked.contains(handle)
              || (directory.path != null
                  && Stream.of(directory.path.split("/", -1)).anyMatch(names::contains))) {
            wanted.add(handle);
          }
        });
  }

  void distrustAll() {
    wanted.addAll(directories.keySet());
  }

  boolean hasQuestions() {
    return !wanted.isEmpty();
  }

  /** Each with the uid of a user who has written there, or -1. */
  Map<FileHandle, Long> takeQuestions() {
    Map<FileHandle, Long> questions = new HashMap<>();
    for (FileHandle handle : wanted) {
      Directory directory = directories.get(handle);
      if (directory != null) {
        questions.put(handle, directory.uid);
      }
    }
    asked.addAll(wanted);
    wanted.clear();
    return questions;
  }

  /** The last questions have had all the answers that they will get. */
  void answered() {
    asked.clear();
  }

  /** To look it up would only cost a round trip. */
  void removed(FileHandle handle) {
    wanted.remove(handle);
  }

  void found(FileHandle handle, String path) {
    Directory directory = directories.get(handle);
    if (directory != null) {
      characters -= length(directory);
      directory.path = characters + path.length() > MOST_CHARACTERS ? null : path;
      characters += length(directory);
    }
  }

  Optional<String> pathOf(FileHandle handle) {
    return Optional.ofNullable(directories.get(handle)).map(directory -> directory.path);
  }

  Optional<FileHandle> handleOf(String path) {
    return directories.entrySet().stream()
        .filter(directory -> path.equals(directory.getValue().path))
        .map(Map.Entry::getKey)
        .findFirst();
  }

  /** Whether enough has gathered, beside what that many files need, to be worth a pass. */
  boolean isCrowded(int files) {
    return directories.size() > files + 1000 || characters > MOST_CHARACTERS / 2;
  }

  void retain(Set<FileHandle> inUse) {
    directories.keySet().retainAll(inUse);
    wanted.retainAll(inUse);
    characters = directories.values().stream().mapToInt(DirectoryNames::length).sum();
  }

  private static int length(Directory directory) {
    return directory.path == null ? 0 : directory.path.length();
  }
}
