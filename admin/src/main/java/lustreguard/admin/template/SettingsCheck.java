package lustreguard.admin.template;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import lustreguard.linux.Mount;
import lustreguard.settings.Layer;
import lustreguard.settings.Setting;
import lustreguard.settings.Settings;
import lustreguard.settings.SettingsJson;
import lustreguard.settings.WebhookOptions;
import lustreguard.text.Text;

/**
 * Judges one node's {@code lustre_guard.*} keys with the agent's own reader, since a key that the
 * agent refuses stops the node's installation.
 */
final class SettingsCheck {
  private static final String PREFIX = "lustre_guard.";
  private static final String MISSPELT_PREFIX = "lustre-guard.";

  private final Parameters parameters;
  private final Map<String, Attribute> configuration;
  private final Verdict verdict;
  private final boolean isArray;
  private final ObjectNode accepted = JsonNodeFactory.instance.objectNode();

  SettingsCheck(Node node, Verdict verdict) {
    this.parameters = node.parameters();
    this.configuration = node.configuration();
    this.verdict = verdict;
    isArray = node.isArray();
  }

  /** Takes the points at which the template has Lustre mounted. */
  void run(List<String> mountPoints) {
    configuration.forEach(this::checkKey);
    Layer layer = read(accepted);
    Settings settings = new Settings(layer, new Layer());
    verdict.gaps().addAll(layer.problems());
    verdict.gaps().addAll(settings.conflicts());
    if (settings.dryRun()) {
      gap("lustre_guard.dry_run is on, so nothing is released; remove it");
    }
    if (settings.endpoint().isPresent()) {
      gap("lustre_guard.endpoint is for rehearsals: Azure's events go unseen; remove it");
    }
    if (settings.webhookOptions().filter(WebhookOptions::mayGoUnseen).isPresent()) {
      verdict
          .notes()
          .add("the webhook may be one of Teams, which needs lustre_guard.webhook_format = teams");
    }
    if (isArray && settings.vmName().isPresent()) {
      gap("lustre_guard.vm_name fits one VM, so the array's others miss their events; remove it");
    }
    mountPoints.forEach(path -> checkSelection(path, settings.given()));
    checkPlacement(mountPoints, settings.given());
  }

  private void checkKey(String key, Attribute entry) {
    String shown = Text.shorten(key, 60);
    if (key.startsWith(MISSPELT_PREFIX)) {
      gap("%s (line %d) is ignored; start it with %s".formatted(shown, entry.line(), PREFIX));
    }
    if (!key.startsWith(PREFIX)) {
      return;
    }
    Value value = parameters.resolve(entry);
    // An empty value passes, so only the name of a key is judged when its value is not known.
    ObjectNode one =
        JsonNodeFactory.instance
            .objectNode()
            .put(key.substring(PREFIX.length()), value.known().orElse(""));
    List<String> problems = read(one).problems();
    problems.forEach(problem -> gap("line " + entry.line() + ": " + problem));
    if (problems.isEmpty()) {
      accepted.setAll(one);
    }
    if (value.kind() == Value.Kind.UNDECLARED) {
      gap(shown + " " + value.describe() + "; add the parameter");
    }
    verdict.noteIfComputed(shown, value);
    if (value.kind() != Value.Kind.EXPRESSION && entry.value().startsWith("`")) {
      verdict
          .unevaluated()
          .add(
              "what CycleCloud makes of the back-ticks in %s (line %d); use quotes"
                  .formatted(shown, entry.line()));
    }
  }

  /** The settings can tell the agent to overlook the very mount that the project makes. */
  private void checkSelection(String plain, Map<Setting, List<String>> given) {
    String shown = Text.quote(Text.shorten(plain, 60));
    if (!given.getOrDefault(Setting.MOUNT, List.of(plain)).contains(plain)) {
      gap("lustre_guard.mount leaves out the Lustre mount, " + shown + "; add it");
    }
    if (given.getOrDefault(Setting.IGNORE_MOUNT, List.of()).contains(plain)) {
      gap("lustre_guard.ignore_mount names the Lustre mount, " + shown + "; remove it");
    }
  }

  /** These are written after the release. */
  private void checkPlacement(List<String> lustre, Map<Setting, List<String>> given) {
    List<String> guarded = new ArrayList<>(lustre);
    guarded.addAll(given.getOrDefault(Setting.MOUNT, List.of()));
    for (Setting setting : List.of(Setting.STATE_DIR, Setting.REPORT_DIR, Setting.METRICS_FILE)) {
      for (String path : given.getOrDefault(setting, List.of())) {
        if (guarded.stream().anyMatch(point -> Mount.isWithin(path, point))) {
          gap(
              "%s%s, %s, is on a file system that is released before it is written; choose another"
                  .formatted(
                      PREFIX, setting.key().replace('-', '_'), Text.quote(Text.shorten(path, 60))));
        }
      }
    }
  }

  private static Layer read(ObjectNode keys) {
    return SettingsJson.parse(keys.toString().getBytes(UTF_8));
  }

  private void gap(String words) {
    verdict.gaps().add(words);
  }
}
