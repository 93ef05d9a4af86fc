package lustreguard.admin.template;

import static lustreguard.admin.template.Samples.gaps;
import static lustreguard.admin.template.Samples.patch;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** What {@code patch} promises, over clusters of every shape. */
class PatchPropertiesTest {
  private static final String SEED = "20260214";
  private static final int TRIES = 100;

  /** The lines that a patch has any business changing. */
  private static final Pattern OURS =
      Pattern.compile(
          "TerminateNotification|lustre-guard|cyclecloud-amlfs|init default|Order = 7|Version");

  private static final List<String> ENTRIES =
      List.of(
          "",
          "# EnableTerminateNotification = true",
          "MachineType=Standard_F2  ",
          "Interruptible = $Flag",
          "Abstract = true",
          "CloudInit = '''\n[[nodearray phantom]]\n# café\n'''",
          "EnableTerminateNotification = true",
          "EnableTerminateNotification = false # for now",
          "EnableTerminateNotification := undefined",
          "EnableTerminateNotification = $Flag",
          "TerminateNotificationTimeout = 5m",
          "TerminateNotificationTimeout = 1h");

  private static final List<String> CHILDREN =
      List.of(
          "[[[volume boot]]]\nSize = 64",
          "[[[configuration]]]\nslurm.hpc = true",
          "[[[configuration amlfs]]]\nmgs_ip = 10.0.4.4",
          "[[[cluster-init cyclecloud/slurm:execute]]]",
          "[[[cluster-init logs:default:1.0.0]]]\nOrder = 30000",
          "[[[cluster-init cyclecloud-amlfs:default:2.0.0]]]",
          "[[[cluster-init lustre-guard:default:0.9.0]]]",
          "[[[cluster-init lustre-guard:default:3.4.5]]]\nOrder = 7",
          "[[[cluster-init default]]]\nProject = lustre-guard\nVersion = 1.0.0");

  @Property(seed = SEED, tries = TRIES)
  void leavesNoGapAndChangesNothingElse(@ForAll("templates") String text) {
    String patched = patch(text);

    assertThat(gaps(patched)).isEmpty();
    assertThat(patch(patched)).isEqualTo(patched);
    assertThat(patched.lines())
        .containsSubsequence(text.lines().filter(OURS.asPredicate().negate()).toList());
    assertThat(outline(patched)).isEqualTo(outline(text));
  }

  @Property(seed = SEED, tries = TRIES)
  void breaksNoNodeOfAMixedCluster(
      @ForAll("templates") String plain, @ForAll("headers") String header) {
    String text = plain.replace(header + "\n", header + "\nImageName = cycle.image.centos7\n");
    String patched = patch(text);

    assertThat(patch(patched)).isEqualTo(patched);
    List<Node> before = Samples.parse(text).realNodes();
    List<Node> after = Samples.parse(patched).realNodes();
    for (int i = 0; i < after.size(); i++) {
      Node old = before.get(i);
      Node now = after.get(i);
      if (now.value("ImageName").isSet()) {
        assertThat(now.hasOurSpec() && !old.hasOurSpec()).as("gains the spec").isFalse();
        assertThat(hasPredecessor(now)).isEqualTo(hasPredecessor(old));
      } else if (old.hasOurSpec() || hasPredecessor(old)) {
        assertThat(now.hasOurSpec() || hasPredecessor(now)).as("keeps its mount").isTrue();
      }
    }
  }

  private static boolean hasPredecessor(Node node) {
    return node.specs().stream().anyMatch(Spec::isPredecessor);
  }

  @Provide
  Arbitrary<String> headers() {
    return Arbitraries.of(
        "[[node base]]",
        "[[nodearray first]]",
        "[[nodearray second]]",
        "[[node head]]",
        "[[node defaults]]");
  }

  @Property(seed = SEED, tries = TRIES)
  void doesTheSameWhateverTheLineBreaksAndTheCase(@ForAll("templates") String text) {
    String patched = patch(text);

    assertThat(patch(text.replace("\n", "\r\n"))).isEqualTo(patched.replace("\n", "\r\n"));
    assertThat(patch(text.toUpperCase(Locale.ROOT))).isEqualToIgnoringCase(patched);
  }

  @Property(seed = SEED)
  void anyEightBitFileIsWrittenBackAsItWas(@ForAll byte[] rest) {
    byte[] file = new byte[rest.length + 1];
    file[0] = '#';
    System.arraycopy(rest, 0, file, 1, rest.length);

    assertThat(Samples.source(file).encode()).isEqualTo(file);
  }

  @Provide
  Arbitrary<String> templates() {
    Arbitrary<String> form = Arbitraries.of("", "[parameter Flag]\nDefaultValue = true\n");
    Arbitrary<String> second =
        Arbitraries.oneOf(Arbitraries.just(""), cluster("d", ""), cluster("d", "ParentName = c\n"));
    return Combinators.combine(cluster("c", ""), second, form, Arbitraries.of(true, false))
        .as((c, d, fields, ended) -> ended ? c + d + fields : (c + d + fields).stripTrailing());
  }

  private static Arbitrary<String> cluster(String name, String entries) {
    return Combinators.combine(
            Arbitraries.oneOf(Arbitraries.just(""), node("[[node defaults]]")),
            node("[[node base]]"),
            node("[[nodearray first]]", "base"),
            node("[[nodearray second]]", "base", "first", "base, first", "first, base"))
        .as(
            (defaults, base, first, second) ->
                "[cluster %s]\n%s%s[[node head]]\n%s"
                    .formatted(name, entries, base + first, defaults + second));
  }

  private static Arbitrary<String> node(String header, String... parents) {
    Arbitrary<String> inheritance =
        parents.length == 0
            ? Arbitraries.just("")
            : Arbitraries.of(parents).map(names -> "Extends = " + names + "\n").injectNull(0.3);
    return Combinators.combine(inheritance, lines(ENTRIES), lines(CHILDREN))
        .as((line, own, children) -> header + "\n" + (line == null ? "" : line) + own + children);
  }

  private static Arbitrary<String> lines(List<String> choices) {
    return Combinators.combine(
            Arbitraries.of(choices).list().uniqueElements().ofMaxSize(3),
            Arbitraries.of("", "    ", "\t "))
        .as(
            (chosen, indent) ->
                String.join("", chosen.stream().map(c -> indent + c + "\n").toList()));
  }

  private static List<String> outline(String text) {
    return Samples.parse(text).clusters().stream()
        .flatMap(cluster -> cluster.realNodes().stream())
        .map(
            node ->
                String.join(
                    "|",
                    node.section().toString(),
                    node.value("MachineType").text(),
                    node.value("CloudInit").text(),
                    Boolean.toString(node.configuration().containsKey("slurm.hpc"))))
        .toList();
  }
}
