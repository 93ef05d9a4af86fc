package lustreguard.cyclecloud;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import okio.ByteString;

/**
 * A hook that has been moved because it cannot take the agent's line, such as a binary or a link.
 * It lies in a directory beside jetpack's scripts, with a link to each of them, so the hook keeps
 * its name, its siblings and what {@code ..} means.
 */
record MovedHook(Path scripts, Path hook) {
  private static final String PREFIX = "scripts.adopted-";

  /** Leaves the file in place. The same content always gets the same directory. */
  static MovedHook take(Path file) throws IOException {
    byte[] content =
        Files.isSymbolicLink(file)
            ? Files.readSymbolicLink(file).toString().getBytes(UTF_8)
            : Files.readAllBytes(file);
    Path scripts = file.resolveSibling("");
    String name = PREFIX + ByteString.of(content).sha256().hex().substring(0, 8);
    MovedHook moved = named(scripts.resolveSibling(name + "-" + file.getFileName()), scripts);
    Files.createDirectories(moved.directory());
    Files.copy(
        file,
        moved.hook,
        NOFOLLOW_LINKS,
        StandardCopyOption.COPY_ATTRIBUTES,
        StandardCopyOption.REPLACE_EXISTING);
    moved.linkSiblings();
    return moved;
  }

  static List<MovedHook> allBeside(Path scripts) {
    return HookFile.list(scripts.resolveSibling("")).stream()
        .filter(entry -> entry.getFileName().toString().matches(PREFIX + "[0-9a-f]{8}-.+"))
        .map(directory -> named(directory, scripts))
        .toList();
  }

  private static MovedHook named(Path directory, Path scripts) {
    return new MovedHook(
        scripts, directory.resolve(directory.getFileName().toString().split("-", 3)[2]));
  }

  private Path directory() {
    return hook.resolveSibling("");
  }

  /** The script that takes the hook's place. It is the other project's: they may rename it. */
  String caller() {
    return HookText.BASH + HookText.word(hook) + " \"$@\"\n";
  }

  boolean isCalledBy(String script) {
    return script.contains(HookText.word(hook));
  }

  /** Other scripts come and go after the hook was moved. */
  void linkSiblings() throws IOException {
    Set<Path> siblings =
        HookFile.list(scripts).stream().map(Path::getFileName).collect(Collectors.toSet());
    for (Path entry : HookFile.list(directory())) {
      if (!siblings.remove(entry.getFileName()) && isLinkToSibling(entry)) {
        Files.delete(entry);
      }
    }
    for (Path name : siblings) {
      Files.createSymbolicLink(directory().resolve(name), wayTo(name));
    }
  }

  private Path wayTo(Path sibling) {
    return Path.of("..").resolve(scripts.getFileName()).resolve(sibling);
  }

  private boolean isLinkToSibling(Path entry) throws IOException {
    return !entry.equals(hook)
        && Files.isSymbolicLink(entry)
        && Files.readSymbolicLink(entry).equals(wayTo(entry.getFileName()));
  }

  /** Puts the hook itself where its caller is. */
  void giveBack(Path caller) throws IOException {
    Files.copy(
        hook,
        caller,
        NOFOLLOW_LINKS,
        StandardCopyOption.COPY_ATTRIBUTES,
        StandardCopyOption.REPLACE_EXISTING);
  }

  /** What the hook wrote beside itself goes where it was meant to be. */
  void dissolve() throws IOException {
    for (Path entry : HookFile.list(directory())) {
      if (entry.equals(hook) || isLinkToSibling(entry)) {
        Files.delete(entry);
      } else {
        entry.toFile().renameTo(scripts.resolve(entry.getFileName()).toFile());
      }
    }
    directory().toFile().delete();
  }
}
