package lustreguard.linux;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.LongFunction;
import lustreguard.work.FanOut;
import lustreguard.work.ThreadPools;

/** User names and ids. A lookup may go to a directory server, so each has a deadline. */
public final class Accounts {
  private static final int ENTRY_SIZE = 64;
  private static final int BUFFER_SIZE = 16 * 1024;
  private static final int UID_OFFSET = 16;

  private final Map<Long, String> names = new ConcurrentHashMap<>();
  private final Map<String, Optional<Long>> uids = new ConcurrentHashMap<>();
  private final FanOut<Long, String> nameLookups;
  private final FanOut<String, Optional<Long>> uidLookups;

  public Accounts(ThreadPools pools) {
    nameLookups = new FanOut<>(pools.clock(), pools.side(), Duration.ofMillis(100));
    uidLookups = new FanOut<>(pools.clock(), pools.side(), Duration.ofMillis(300));
  }

  /** Gives each user's name, or the number while no name is to be had. */
  public LongFunction<String> namesOf(Collection<ProcessInfo> processes) {
    return namesOfUids(processes.stream().map(ProcessInfo::uid).toList());
  }

  public LongFunction<String> namesOfUids(Collection<Long> uids) {
    Set<Long> unknown = new HashSet<>(uids);
    unknown.removeIf(names::containsKey);
    if (!unknown.isEmpty()) {
      names.putAll(nameLookups.ask(unknown, Accounts::lookUpName));
    }
    return uid -> names.getOrDefault(uid, Long.toString(uid));
  }

  /**
   * The ids of those users, given by name or number, that exist. If the directory does not answer,
   * its earlier answers stand; without any, there is no result.
   */
  public Optional<Set<Long>> uidsOf(Collection<String> users) {
    uids.putAll(uidLookups.ask(users, Accounts::lookUpUid));
    return uids.keySet().containsAll(users)
        ? Optional.of(
            users.stream()
                .flatMap(user -> requireNonNull(uids.get(user)).stream())
                .collect(toSet()))
        : Optional.empty();
  }

  private static String lookUpName(long uid) {
    return lookUp(
            (entry, buffer, found) -> Libc.getpwuid_r((int) uid, entry, buffer, BUFFER_SIZE, found),
            entry -> entry.getPointer(0).getString(0, "UTF-8"))
        .orElse(Long.toString(uid));
  }

  private static Optional<Long> lookUpUid(String user) {
    return user.matches("[0-9]{1,10}")
        ? Optional.of(Long.parseLong(user))
        : lookUp(
            (entry, buffer, found) ->
                Libc.getpwnam_r(Libc.string(user), entry, buffer, BUFFER_SIZE, found),
            entry -> Integer.toUnsignedLong(entry.getInt(UID_OFFSET)));
  }

  private interface Query {
    void run(Pointer entry, Pointer buffer, long[] found);
  }

  /** Not with JNA's Memory, which starts a thread that the node may have no pid for. */
  private static <T> Optional<T> lookUp(Query query, Function<Pointer, T> read) {
    long address = Native.malloc(ENTRY_SIZE + BUFFER_SIZE);
    try {
      long[] found = {0};
      query.run(new Pointer(address), new Pointer(address + ENTRY_SIZE), found);
      return found[0] == 0 ? Optional.empty() : Optional.of(read.apply(new Pointer(address)));
    } finally {
      Native.free(address);
    }
  }

  /** Not a system account, nor one of systemd's dynamic users, nor nobody by either of its ids. */
  public static boolean isOrdinary(long uid) {
    return uid >= 1000 && (uid < 61184 || uid > 65534) && uid != 0xFFFFFFFEL;
  }
}
