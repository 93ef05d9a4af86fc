package lustreguard.admin.template;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import lustreguard.text.Failure;

/** Gives the nodes of a template the project, in steps that each read the last one's result. */
final class Patcher {
  /** The patched template, and what changed, in words. */
  record Result(Template template, List<String> changes) {}

  private static final int MAX_ROUNDS = 8;

  private final List<BiConsumer<Template, Edits>> steps;

  /**
   * @param notice empty to keep the valid timeouts that the template has
   */
  Patcher(String version, Optional<NoticePeriod> notice) {
    SpecPatch spec = new SpecPatch(version);
    steps =
        List.of(
            SpecPatch::withdrawFromUnsupported,
            Migration::dropOldDefaults,
            Migration::dropOldSpec,
            DefaultsPatch::addNode,
            DefaultsPatch::addKeys,
            SpecPatch::dropRepeats,
            spec::upgrade,
            spec::add,
            SpecPatch::orderLast,
            new NoticePatch(notice)::apply,
            FormPatch::addFields);
  }

  Result patch(Template original) {
    Template template = original;
    Set<String> changes = new LinkedHashSet<>();
    // Nodes and clusters share sections, so a change made for one can call for more for another.
    for (int round = 0; round < MAX_ROUNDS; round++) {
      Template next = runSteps(template, changes);
      if (next.text().equals(template.text())) {
        return new Result(next, List.copyOf(changes));
      }
      template = next;
    }
    throw Failure.of(
        "nothing is written: nodes override one another's lustre-guard specs in a way that no "
            + "patch satisfies; remove those specs and patch again");
  }

  private Template runSteps(Template start, Set<String> changes) {
    Template template = start;
    for (BiConsumer<Template, Edits> step : steps) {
      Edits edits = new Edits(template.text());
      step.accept(template, edits);
      String text = edits.apply();
      if (!text.equals(template.text())) {
        template = Template.parse(text);
        changes.addAll(edits.summary());
      }
    }
    return template;
  }
}
