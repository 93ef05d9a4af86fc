package lustreguard.admin.template;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;

/** A check for programs. */
record CheckJson(@JsonProperty("protected") boolean allProtected, List<Entry> nodes) {
  record Entry(
      String cluster,
      String name,
      String type,
      int line,
      @JsonProperty("protected") boolean safe,
      List<String> covered,
      List<String> gaps,
      List<String> notes,
      List<String> unevaluated) {}

  static CheckJson of(List<Verdict> verdicts) {
    return new CheckJson(
        verdicts.stream().allMatch(Verdict::isProtected),
        verdicts.stream().map(CheckJson::entry).toList());
  }

  private static Entry entry(Verdict verdict) {
    return new Entry(
        verdict.cluster().name(),
        verdict.node().name(),
        verdict.node().header().type(),
        verdict.node().line(),
        verdict.isProtected(),
        verdict.covered(),
        verdict.gaps(),
        verdict.notes(),
        verdict.unevaluated());
  }
}
