package lustreguard.admin.template;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import lustreguard.admin.template.MountParts.Part;
import lustreguard.admin.template.MountParts.Refusal;
import lustreguard.text.Text;

/** Judges one node's {@code amlfs.*} keys, which say what to mount. */
final class MountCheck {
  private static final String PREFIX = "amlfs.";
  private static final List<String> KEYS =
      Stream.concat(
              Stream.of(FormField.values()).map(FormField::key),
              Stream.of(
                  PastedMount.OPTIONS, PastedMount.SUBDIRECTORY, "amlfs.mirror", "amlfs.java_home"))
          .toList();
  private static final Pattern SOURCE = Pattern.compile("\\d(\\.\\d++){3}[@:]");

  private final Parameters parameters;
  private final Map<String, Attribute> configuration;
  private final Verdict verdict;

  MountCheck(Node node, Verdict verdict) {
    this.parameters = node.parameters();
    this.configuration = node.configuration();
    this.verdict = verdict;
  }

  /** Returns the mount point, if the project mounts Lustre and the template tells where. */
  Optional<String> run() {
    configuration.forEach(this::checkKey);
    for (FormField field : FormField.values()) {
      if (!configuration.containsKey(field.key())
          && parameters.find(field.parameter()).isPresent()) {
        gap("the form's " + field.parameter() + " never reaches " + field.key() + Checker.PATCH);
      }
    }
    Value client = value(FormField.CLIENT_VERSION.key());
    if (FormField.STALE_CLIENT.matcher(client.text()).matches()) {
      verdict.notes().add("amlfs.client_ver " + client.describe() + ", a build from 2023");
    }
    return checkMount();
  }

  private void checkKey(String key, Attribute entry) {
    if (!key.startsWith(PREFIX)) {
      return;
    }
    Value value = parameters.resolve(entry);
    if (!KEYS.contains(key)) {
      // Other projects may read keys under this prefix.
      verdict.notes().add(unknown(key, entry, KEYS));
    } else if (value.kind() == Value.Kind.UNDECLARED) {
      gap(key + " " + value.describe() + "; add the parameter");
    } else {
      verdict.noteIfComputed(key, value);
    }
  }

  private static String unknown(String key, Attribute entry, List<String> known) {
    return "unknown key %s (line %d); did you mean %s?"
        .formatted(Text.shorten(key, 60), entry.line(), Text.nearest(key, known).orElseThrow());
  }

  private Optional<String> checkMount() {
    Value address = value(FormField.ADDRESS.key());
    MountParts parts = new MountParts();
    for (String key : PastedMount.KEYS) {
      try {
        new PastedMount(key, parts).read(text(key));
      } catch (Refusal refusal) {
        gap(
            "%s %s: %s; give %s"
                .formatted(key, value(key).describe(), refusal.getMessage(), expected(key)));
        return Optional.empty();
      }
    }
    boolean asked =
        !text(FormField.ADDRESS.key()).isEmpty()
            || PastedMount.KEYS.stream().anyMatch(key -> SOURCE.matcher(text(key)).find());
    if (asked && parts.get(Part.ADDRESS).isPresent()) {
      verdict
          .covered()
          .add("mounts Lustre from " + parts.source().replaceFirst("@tcp:/lustrefs$", ""));
    } else if (asked && !address.isOpen()) {
      gap(
          "amlfs.mgs_ip %s: it has no address; give %s"
              .formatted(address.describe(), expected(FormField.ADDRESS.key())));
    } else if (address.fromForm() && !address.isSet()) {
      verdict.covered().add("mounts Lustre once the form's " + address.parameter() + " is given");
    } else if (address.kind() != Value.Kind.EXPRESSION && address.kind() != Value.Kind.UNDECLARED) {
      verdict.notes().add("no amlfs.mgs_ip, so Lustre has to be mounted by other means");
      return Optional.empty();
    }
    Value point = value(FormField.MOUNT_POINT.key());
    return point.isSet() && point.known().isEmpty()
        ? parts.get(Part.POINT)
        : Optional.of(parts.get(Part.POINT).orElse(FormField.MOUNT_POINT.preset()));
  }

  private static String expected(String key) {
    return switch (key) {
      case PastedMount.SUBDIRECTORY -> "a path inside the file system";
      case PastedMount.OPTIONS -> "a list of options, such as \"noatime,flock\"";
      default ->
          key.equals(FormField.ADDRESS.key())
              ? "the MGS's IPv4 address or the portal's mount command, or none"
              : "an absolute path, such as /lustre";
    };
  }

  private String text(String key) {
    return PastedMount.unwrap(value(key).known().orElse(""));
  }

  private Value value(String key) {
    return parameters.resolve(Optional.ofNullable(configuration.get(key)));
  }

  private void gap(String words) {
    verdict.gaps().add(words);
  }
}
