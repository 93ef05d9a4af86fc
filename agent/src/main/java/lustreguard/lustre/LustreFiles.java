package lustreguard.lustre;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import lustreguard.linux.Host;
import lustreguard.linux.Mount;
import lustreguard.linux.Namespace;
import lustreguard.text.Text;

/** Lustre's parameter files, in the layouts of 2.15 to 2.17. No reading asks a server. */
public final class LustreFiles {
  private static final Pattern TARGET =
      Pattern.compile("(.+)-(?:OST|MDT)[0-9a-f]+-(?:osc|mdc)-([0-9a-f]{8,})");
  private static final Pattern MOUNT = Pattern.compile("(.+)-([0-9a-f]{8,})");
  // OBD_IOC_GETDTNAME, which lfs getname uses.
  private static final long GET_NAME = 0x8080667FL;
  private static final long OLDER_GET_NAME = 0xC008667FL;

  private static final Pattern BLANKS = Pattern.compile("\\s+");
  private static final int SHORT = 128;
  private static final int LONG = 4096;

  private record Listing(Map<String, List<String>> entries, List<Client> clients) {}

  // The names seldom change, and to sort and match hundreds takes longer than to list them.
  private volatile Listing latest = new Listing(Map.of(), List.of());

  private final String sysfs;
  private final Path fileSystemTypes;
  private final List<String> trees;
  private final Map<String, String> lastTrees = new ConcurrentHashMap<>();

  /** The root is "/" but for fixtures. */
  public LustreFiles(Path root) {
    sysfs = root.resolve("sys/fs/lustre").toString();
    fileSystemTypes = root.resolve("proc/filesystems");
    trees =
        List.of(
            sysfs,
            root.resolve("sys/kernel/debug/lustre").toString(),
            root.resolve("proc/fs/lustre").toString());
  }

  /** Every client that the kernel still has, mounted or not. Fails if that cannot be known. */
  public List<Client> clients() throws IOException {
    Map<String, List<String>> entries = new LinkedHashMap<>();
    for (String kind : List.of("llite", "osc", "mdc")) {
      entries.put(kind, entries(Path.of(sysfs, kind)));
    }
    Listing listing = latest;
    if (!listing.entries().equals(entries)) {
      listing = new Listing(entries, clientsOf(entries));
      latest = listing;
    }
    return listing.clients();
  }

  private static List<Client> clientsOf(Map<String, List<String>> entries) {
    Map<List<String>, List<String>> targets = new LinkedHashMap<>();
    Set<List<String>> whole = new HashSet<>();
    for (Map.Entry<String, List<String>> directory : entries.entrySet()) {
      String kind = directory.getKey();
      for (String entry : directory.getValue().stream().sorted().toList()) {
        Matcher match = (kind.equals("llite") ? MOUNT : TARGET).matcher(entry);
        if (match.matches()) {
          List<String> key = List.of(match.group(1), match.group(2));
          List<String> ofClient = targets.computeIfAbsent(key, unused -> new ArrayList<>());
          if (kind.equals("llite")) {
            whole.add(key);
          } else {
            ofClient.add(entry);
          }
        }
      }
    }
    List<Client> clients = new ArrayList<>();
    targets.forEach(
        (key, names) ->
            clients.add(
                new Client(key.get(0), key.get(1), !whole.contains(key), List.copyOf(names))));
    return List.copyOf(clients);
  }

  /** Only a directory that sysfs says is not there counts as empty. */
  private List<String> entries(Path directory) throws IOException {
    List<String> names = new ArrayList<>();
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory)) {
      int start = directory.toString().length() + 1;
      for (Path entry : entries) {
        // Half the cost of getFileName, which parses the whole path.
        names.add(entry.toString().substring(start));
      }
    } catch (NoSuchFileException e) {
      // Without sysfs, only a kernel that does not know Lustre at all is sure to have no client.
      if (!Files.isDirectory(Path.of(sysfs).resolveSibling(""))
          && Files.readString(fileSystemTypes).contains("\tlustre\n")) {
        throw new IOException("/sys is not mounted", e);
      }
    } catch (DirectoryIteratorException e) {
      throw new IOException(directory + ": " + Text.reason(e), e);
    }
    return names;
  }

  public Target target(String name) {
    boolean ost = Target.isOst(name);
    // "lustrefs-OST0000_UUID", the state, and perhaps DEACTIVATED.
    List<String> connection =
        readInAnyTree(name, ost ? "ost_server_uuid" : "mds_server_uuid", SHORT)
            .map(line -> List.of(BLANKS.split(line)))
            .orElse(List.of());
    return new Target(
            name,
            connection.size() > 1 ? connection.get(1) : "",
            !connection.contains("DEACTIVATED")
                && Parameter.number(read(name, Parameter.ACTIVE)) != 0,
            Parameter.number(read(name, Parameter.LOCKED_OBJECTS)),
            -1)
        .withDirtyBytes(read(name, Parameter.UNWRITTEN_BYTES));
  }

  /** Empty where debugfs cannot be read. */
  public Optional<WriteStats> writes(String target) {
    return readInAnyTree(target, "stats", LONG).map(WriteStats::parse);
  }

  /** Whether a target or a client is known to have left the kernel. */
  public boolean isGone(String name) {
    return Files.notExists(
        Path.of(sysfs, TARGET.matcher(name).matches() ? device(name) : "llite/" + name));
  }

  /** Empty if this version has no such file, or the target has gone. */
  public Optional<String> read(String target, Parameter parameter) {
    return parameter.place == Parameter.Place.TARGET_IN_ANY_TREE
        ? readInAnyTree(target, parameter.file, SHORT)
        : read(fileOf(target, parameter), SHORT);
  }

  /** A write to {@link Parameter#ACTIVE} waits for the server. */
  public void write(String target, Parameter parameter, String value) throws IOException {
    Files.writeString(
        Path.of(fileOf(target, parameter)),
        value + "\n",
        StandardOpenOption.WRITE,
        StandardOpenOption.TRUNCATE_EXISTING);
  }

  private String fileOf(String target, Parameter parameter) {
    // An MDT shows its Data-on-MDT pages only by the grant that they take, which is a little more.
    String file =
        parameter == Parameter.UNWRITTEN_BYTES && !Target.isOst(target)
            ? "cur_dirty_grant_bytes"
            : parameter.file;
    return switch (parameter.place) {
      case TARGET -> sysfs + "/" + device(target) + "/" + file;
      case TARGET_IN_ANY_TREE -> inAnyTree(target, file);
      case LOCKS -> locks(target) + "/" + file;
      case CLIENT -> sysfs + "/llite/" + target + "/" + file;
    };
  }

  /** Where that file is, or else would be in sysfs. */
  private String inAnyTree(String target, String file) {
    String below = "/" + device(target) + "/" + file;
    return treeWith(below).orElse(sysfs) + below;
  }

  private Optional<String> treeWith(String below) {
    for (String tree : trees) {
      if (new File(tree + below).exists()) {
        return Optional.of(tree);
      }
    }
    return Optional.empty();
  }

  /** The tree that had that file last is tried first, since all targets are laid out alike. */
  private Optional<String> readInAnyTree(String target, String file, int most) {
    String below = "/" + device(target) + "/" + file;
    String last = lastTrees.get(file);
    Optional<String> text = last == null ? Optional.empty() : read(last + below, most);
    if (text.isPresent()) {
      return text;
    }
    Optional<String> tree = treeWith(below);
    tree.ifPresent(found -> lastTrees.put(file, found));
    return tree.flatMap(found -> read(found + below, most));
  }

  private static String device(String target) {
    return (Target.isOst(target) ? "osc/" : "mdc/") + target;
  }

  /**
   * Writes out the target's dirty data and gives back its unused locks. Blocks while it is down.
   */
  public void dropLocks(String target) throws IOException {
    Files.writeString(Path.of(locks(target), "lru_size"), "clear", StandardOpenOption.WRITE);
  }

  /** Which client a mount point belongs to. This opens it, so it blocks while the MDT is down. */
  public static Optional<String> instanceOf(Namespace namespace, Mount mount) {
    return instanceOf(namespace, mount, GET_NAME)
        .or(() -> instanceOf(namespace, mount, OLDER_GET_NAME));
  }

  private static Optional<String> instanceOf(Namespace namespace, Mount mount, long request) {
    try {
      String device = Host.askMount(namespace, mount, request, 128);
      return Optional.of(device.substring(device.lastIndexOf('-') + 1));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  private String locks(String target) {
    return sysfs + "/ldlm/namespaces/" + target;
  }

  /** Through java.io, which takes half the time of java.nio for a file of one line. */
  private static Optional<String> read(String file, int most) {
    try (InputStream in = new FileInputStream(file)) {
      byte[] bytes = new byte[most];
      // Each of these files gives all that fits in its first read.
      return Optional.of(new String(bytes, 0, Math.max(0, in.read(bytes)), ISO_8859_1).strip());
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
