package lustreguard.admin.template;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.List;
import lustreguard.linux.AtomicFile;
import lustreguard.text.Failure;
import lustreguard.text.Text;

/** A template on disk. */
record TemplateFile(Path path, Source source, Template template) {
  static TemplateFile read(Path path) {
    if (Files.isDirectory(path)) {
      throw Failure.usage(path + ": is a directory; name a template file");
    }
    try (InputStream in = Files.newInputStream(path)) {
      Source source = Source.read(in);
      return new TemplateFile(path, source, Template.parse(source.text()));
    } catch (MalformedTemplate e) {
      throw Failure.usage(path + ": " + Text.reason(e));
    } catch (IOException e) {
      throw Failure.usage("cannot read the template: " + Text.reason(e));
    }
  }

  /**
   * Replaces the file, or the target of a link, in one step.
   *
   * @return warnings for the administrator
   */
  List<String> replace(byte[] content) {
    Path target;
    PosixFileAttributes before;
    try {
      target = path.toRealPath();
      before = Files.readAttributes(target, PosixFileAttributes.class);
      AtomicFile.write(target, content, before.permissions());
    } catch (IOException e) {
      throw Failure.of(path + " is unchanged, as it cannot be replaced: " + Text.reason(e));
    }
    try {
      restoreOwners(target, before);
      return List.of();
    } catch (IOException e) {
      return List.of("could not keep the file's owner and group: " + Text.reason(e));
    }
  }

  private static void restoreOwners(Path file, PosixFileAttributes before) throws IOException {
    PosixFileAttributeView view = Files.getFileAttributeView(file, PosixFileAttributeView.class);
    PosixFileAttributes now = view.readAttributes();
    if (!now.group().equals(before.group())) {
      view.setGroup(before.group());
    }
    if (!now.owner().equals(before.owner())) {
      view.setOwner(before.owner());
    }
  }
}
