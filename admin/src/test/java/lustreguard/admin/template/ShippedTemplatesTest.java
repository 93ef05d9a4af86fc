package lustreguard.admin.template;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import lustreguard.record.Version;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

@ParameterizedClass
@CsvSource({
  "slurm.txt, slurm, scheduler",
  "openpbs.txt, pbspro, server",
  "gridengine.txt, gridengine, scheduler"
})
class ShippedTemplatesTest {
  @Parameter(0)
  String file;

  @Parameter(1)
  String project;

  @Parameter(2)
  String head;

  private Template template;
  private List<Node> nodes;

  @BeforeEach
  void read() throws IOException {
    template = Template.parse(Files.readString(Path.of("../templates", file)));
    nodes = template.clusters().get(0).realNodes();
  }

  @Test
  void namesTheVersionInProjectIni() {
    assertThat(template.text())
        .as("after a new version, run: scripts/lustre-guard template patch -i templates/" + file)
        .containsOnlyOnce("cluster-init lustre-guard")
        .contains("[[[cluster-init lustre-guard:default:" + Version.current() + "]]]");
  }

  @Test
  void saysWhichCycleCloudItNeedsAndHasASupportedImage() {
    assertThat(template.text()).contains("# Needs CycleCloud 8.10 or later.");
    assertThat(nodes).allMatch(node -> Image.of(node).has(OperatingSystem.Support.FULL));
  }

  @Test
  void protectsEveryNodeAndNeedsNoPatch() {
    Patcher patcher = new Patcher(Version.current(), Optional.of(NoticePeriod.DEFAULT));

    assertThat(new Checker(Version.current()).check(template)).flatMap(Verdict::gaps).isEmpty();
    assertThat(patcher.patch(template).changes()).isEmpty();
  }

  @Test
  void hasTheLustreFieldsThatPatchAdds() {
    for (FormField field : FormField.values()) {
      assertThat(template.text().lines().map(String::strip))
          .contains(field.key() + " = $" + field.parameter())
          .containsSubsequence("[[[parameter " + field.parameter() + "]]]")
          .containsSequence(field.entries());
    }
  }

  @Test
  void hasASpotArrayAndARegularOneThatRunJobs() {
    assertThat(nodes)
        .filteredOn(node -> node.isArray() && specs(node).contains(builtIn("execute")))
        .map(node -> node.value("Interruptible").alwaysTrue())
        .containsExactlyInAnyOrder(true, false);
  }

  @Test
  void everyNodeHasOneRoleAndWhatAVmNeeds() {
    for (Node node : nodes) {
      String name = node.section().name();
      String role = name.equals(head) || name.equals("login") ? name : "execute";
      assertThat(specs(node))
          .filteredOn(spec -> spec.startsWith(builtIn("")))
          .containsExactly(builtIn("default"), builtIn(role));
      assertThat(List.of("Credentials", "Region", "SubnetId", "ImageName", "MachineType"))
          .allMatch(key -> node.value(key).fromForm());
      assertThat(node.configuration())
          .containsKeys(
              "cyclecloud.mounts.nfs_sched.mountpoint", "cyclecloud.mounts.nfs_shared.mountpoint");
    }
    assertThat(nodes).filteredOn(node -> !node.isArray()).hasSize(1);
  }

  @Test
  void theFormHasExactlyTheParametersInUse() {
    Set<String> used = new TreeSet<>();
    Pattern.compile("\\$(\\w+)")
        .matcher(template.text())
        .results()
        .forEach(m -> used.add(m.group(1)));

    assertThat(template.sections())
        .filteredOn(section -> section.is("parameter"))
        .map(Section::name)
        .containsExactlyInAnyOrderElementsOf(used);
  }

  private String builtIn(String spec) {
    return "cyclecloud/" + project + ":" + spec;
  }

  private static List<String> specs(Node node) {
    return node.specs().stream().map(spec -> spec.section().name()).toList();
  }
}
