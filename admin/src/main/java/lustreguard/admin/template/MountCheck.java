package lustreguard.admin.template;

import static java.util.function.UnaryOperator.identity;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import lustreguard.amlfs.AmlfsKeys;
import lustreguard.amlfs.MountKey;
import lustreguard.text.Text;

/** Judges one node's {@code amlfs.*} keys with the reader that the converge uses. */
final class MountCheck {
  private static final Pattern CYCLECLOUDS_MOUNT =
      Pattern.compile("(cyclecloud\\.mounts\\.[^.]+)\\.type");

  private final Node node;
  private final Verdict verdict;
  private final Map<String, Value> values;
  private final AmlfsKeys keys;

  MountCheck(Node node, Verdict verdict) {
    this.node = node;
    this.verdict = verdict;
    values = valuesOf(node);
    keys = read(values);
  }

  private static Map<String, Value> valuesOf(Node node) {
    Map<String, Value> values = new LinkedHashMap<>();
    node.configuration()
        .forEach(
            (key, entry) -> {
              if (key.startsWith(AmlfsKeys.GROUP + ".")) {
                values.put(key, node.parameters().resolve(entry));
              }
            });
    return values;
  }

  private static AmlfsKeys read(Map<String, Value> values) {
    Map<String, String> texts = new LinkedHashMap<>();
    values.forEach((key, value) -> texts.put(key, value.known().orElse("")));
    return new AmlfsKeys(texts, identity());
  }

  /** Whether any of the node's plain keys says where to mount. */
  static boolean namesMountPoint(Node node) {
    return read(valuesOf(node)).pointOf(AmlfsKeys.GROUP).isPresent();
  }

  /**
   * Returns where Lustre is mounted, by the project or by CycleCloud, as far as the template tells.
   */
  List<String> run() {
    values.forEach(this::checkValue);
    keys.problems().forEach(this::report);
    for (FormField field : FormField.values()) {
      if (!values.containsKey(field.key())
          && node.parameters().find(field.parameter()).isPresent()) {
        gap("the form's " + field.parameter() + " never reaches " + field.key() + Checker.PATCH);
      }
    }
    Value client = value(AmlfsKeys.CLIENT_VERSION);
    if (FormField.STALE_CLIENT.matcher(client.text()).matches()) {
      verdict.notes().add("amlfs.client_ver " + client.describe() + ", a build from 2023");
    }
    List<String> points = new ArrayList<>();
    List<String> mounting = keys.groups().stream().filter(this::mounts).toList();
    mounting.forEach(group -> pointOf(group).ifPresent(points::add));
    if (mounting.isEmpty() && keys.problems().isEmpty()) {
      verdict.notes().add("no amlfs.mgs_ip, so Lustre has to be mounted by other means");
      if (keys.needsClient()) {
        verdict.covered().add("installs the Lustre client");
      }
    }
    node.configuration().keySet().forEach(key -> cycleCloudsMount(key).ifPresent(points::add));
    return points;
  }

  private void checkValue(String key, Value value) {
    if (value.kind() == Value.Kind.UNDECLARED) {
      gap(Text.shorten(key, 60) + " " + value.describe() + "; add the parameter");
    } else {
      verdict.noteIfComputed(Text.shorten(key, 60), value);
    }
  }

  private void report(AmlfsKeys.Problem problem) {
    String key = Text.shorten(problem.key(), 60);
    Value value = value(problem.key());
    if (!problem.isKnown()) {
      gap("unknown key %s (line %d); %s".formatted(key, value.line(), problem.words()));
    } else if (value.kind() == Value.Kind.KNOWN || !value.isSet()) {
      gap("%s %s: %s".formatted(key, value.describe(), problem.words()));
    }
  }

  /** Whether the group has an address, or may get one. */
  private boolean mounts(String group) {
    Optional<AmlfsKeys.Request> mount =
        keys.mounts().stream().filter(request -> request.group().equals(group)).findAny();
    Value address = value(MountKey.MGS_IP.in(group));
    if (mount.isPresent()) {
      String source = mount.get().source().replaceFirst("^([\\d.]+)@tcp:/lustrefs$", "$1");
      verdict
          .covered()
          .add(
              "mounts Lustre from "
                  + source
                  + (keys.groups().size() > 1
                      ? pointOf(group).map(" on "::concat).orElse("")
                      : ""));
    } else if (address.fromForm() && !address.isSet()) {
      verdict.covered().add("mounts Lustre once the form's " + address.parameter() + " is given");
    }
    return mount.isPresent() || address.isOpen() || address.kind() == Value.Kind.UNDECLARED;
  }

  private Optional<String> pointOf(String group) {
    Value point = value(MountKey.MOUNT_POINT.in(group));
    boolean hasDefault =
        group.equals(AmlfsKeys.GROUP) && (!point.isSet() || point.known().isPresent());
    return keys.pointOf(group)
        .or(() -> Optional.of(AmlfsKeys.DEFAULT_POINT).filter(it -> hasDefault));
  }

  private Optional<String> cycleCloudsMount(String key) {
    Matcher mount = CYCLECLOUDS_MOUNT.matcher(key);
    return mount.matches()
            && node.configured(key).is("lustre")
            && !node.configured(mount.group(1) + ".disabled").is("true")
        ? node.configured(mount.group(1) + ".mountpoint")
            .known()
            .map(point -> point.replaceFirst("(?<=.)/+$", ""))
        : Optional.empty();
  }

  private Value value(String key) {
    return values.getOrDefault(key, Value.ABSENT);
  }

  private void gap(String words) {
    verdict.gaps().add(words);
  }
}
