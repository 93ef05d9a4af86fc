package lustreguard.admin.template;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Judges each node and node array of a template by its image, specs, notifications and keys. */
final class Checker {
  static final String PATCH = "; run template patch";

  /** The Order that CycleCloud's add-ons take when they come in through the form. */
  private static final long ADD_ON_ORDER = 10_000;

  private static final Pattern NO_REQUEUE =
      Pattern.compile("(?i)(?<![a-z])(lsf|symphony)(?![a-z])");

  private final String version;

  Checker(String version) {
    this.version = version;
  }

  List<Verdict> check(Template template) {
    List<Verdict> verdicts = new ArrayList<>();
    Reach reach = new Reach(template);
    for (Cluster cluster : template.clusters()) {
      Optional<String> scheduler = schedulerWithoutRequeue(cluster);
      for (Node node : cluster.realNodes()) {
        Verdict verdict = Verdict.on(cluster, node);
        verdicts.add(verdict);
        // No other gap matters on a node that the spec cannot be installed on.
        if (!ImageCheck.passes(node, reach, verdict)) {
          continue;
        }
        checkSpecs(node, verdict);
        NoticeCheck.run(node, verdict);
        RepeatedKeys.check(node, verdict);
        new SettingsCheck(node, verdict).run(new MountCheck(node, verdict).run());
        scheduler.ifPresent(
            name ->
                verdict
                    .notes()
                    .add(
                        name
                            + " gets the release but no requeue: its jobs on Lustre are killed, and it is not told"));
        verdict.noteIfComputed(
            "Abstract", node.parameters().resolve(Section.last(node.own(), "Abstract")));
      }
    }
    return verdicts;
  }

  /** Known by a project's name, a group of keys or a recipe, on any of the cluster's nodes. */
  private static Optional<String> schedulerWithoutRequeue(Cluster cluster) {
    return cluster.realNodes().stream()
        .flatMap(
            node ->
                Stream.of(
                        node.specs().stream().map(spec -> spec.project().text()),
                        node.configuration().keySet().stream().map(key -> key.split("\\.", 2)[0]),
                        Stream.of(node.configured("run_list").text()))
                    .flatMap(words -> words))
        .flatMap(words -> NO_REQUEUE.matcher(words).results())
        .map(found -> found.group().equalsIgnoreCase("lsf") ? "LSF" : "Symphony")
        .findFirst();
  }

  private void checkSpecs(Node node, Verdict verdict) {
    List<Spec> specs = node.specs();
    List<Spec> ours = specs.stream().filter(Spec::isOurs).toList();
    List<Spec> others = specs.stream().filter(spec -> !spec.isOurs()).toList();
    if (ours.isEmpty()) {
      verdict.gaps().add("no lustre-guard spec, so the agent is not installed" + PATCH);
    }
    for (Spec spec : ours) {
      int gapsBefore = verdict.gaps().size();
      checkSource(spec, verdict);
      checkOrder(node, spec, others, verdict);
      if (verdict.gaps().size() == gapsBefore) {
        verdict.covered().add("lustre-guard " + spec.version().text() + " is the last spec");
      }
    }
    if (ours.stream().map(spec -> spec.version().text()).distinct().count() > 1) {
      verdict.gaps().add("more than one version of lustre-guard would be installed" + PATCH);
    }
    Value picked = node.value("AdditionalClusterInitSpecs");
    if (picked.isSet() || picked.fromForm()) {
      verdict
          .unevaluated()
          .add("the specs in AdditionalClusterInitSpecs (line " + picked.line() + ")");
    }
    for (Spec spec : others) {
      verdict.noteIfComputed("the project of " + spec.section(), spec.project());
      if (spec.isPredecessor()) {
        verdict.gaps().add(at(spec) + " installs hooks that kill jobs on a Freeze" + PATCH);
      } else if (spec.isOfOurProject()) {
        verdict.notes().add("lustre-guard ships only the spec default, not " + at(spec));
      }
    }
  }

  private void checkSource(Spec spec, Verdict verdict) {
    Value pinned = spec.version();
    if (Versions.isNewer(pinned.text(), version)) {
      verdict.notes().add("the spec is newer than this command, which knows " + version);
    } else if (!pinned.is(version)) {
      verdict.gaps().add("the spec's version " + pinned.describe() + ", not " + version + PATCH);
    }
    if (spec.claimsToBeBuiltIn()) {
      verdict.gaps().add(at(spec) + " is sought among Microsoft's built-in projects" + PATCH);
    }
    Value disabled = spec.value("Disabled");
    if (disabled.isSet() && !disabled.is("false")) {
      verdict.gaps().add("the spec's Disabled " + disabled.describe() + "; remove it");
    }
    if (spec.value("Optional").is("true")) {
      verdict.notes().add("the spec is Optional, so a node may start without it");
    }
  }

  private static void checkOrder(Node node, Spec spec, List<Spec> others, Verdict verdict) {
    if (spec.order().isEmpty()) {
      verdict.gaps().add("the spec's Order " + spec.value("Order").describe() + PATCH);
      return;
    }
    long order = spec.order().getAsLong();
    for (Spec other : others) {
      OptionalLong theirs = other.order();
      if (theirs.isEmpty()) {
        verdict.unevaluated().add("the Order of " + at(other) + "; keep it below " + order);
      } else if (theirs.getAsLong() >= order) {
        verdict.gaps().add("the spec is not ordered after " + at(other) + PATCH);
      }
    }
    if (order <= ADD_ON_ORDER && node.value("AdditionalClusterInitSpecs").line() != 0) {
      verdict.notes().add("with Order " + order + ", specs chosen in the form may run later");
    }
  }

  private static String at(Spec spec) {
    return spec.section() + " (line " + spec.section().line() + ")";
  }
}
