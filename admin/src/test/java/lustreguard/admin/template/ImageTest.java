package lustreguard.admin.template;

import static lustreguard.admin.template.Samples.check;
import static lustreguard.admin.template.Samples.gaps;
import static lustreguard.admin.template.Samples.node;
import static lustreguard.admin.template.Samples.patch;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nodes whose image the spec cannot be installed on. */
class ImageTest {
  private static final String ARRAY = "[cluster c]\n[[nodearray a]]\n";
  private static final String SPEC = "[[[cluster-init lustre-guard:default:3.4.5]]]\n";
  private static final String MIXED = Samples.read("mixed.txt");

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          ImageName = cycle.image.win2022 # cycle.image.win2022 # Windows
          imagename = "CYCLE.IMAGE.CENTOS7" # CYCLE.IMAGE.CENTOS7 # CentOS 7
          Image = Windows 2019 DataCenter # 2019 DataCenter # Windows
          Image = Ubuntu 18.04 LTS # 18.04 LTS # Ubuntu 18.04
          ImageName = cycle.image.sles15-hpc # sles15-hpc # SUSE 15
          ImageName = OpenLogic:CentOS-HPC:7_9-gen2:latest # 7_9-gen2 # CentOS 7
          ImageName = OpenLogic:CentOS:8_5:latest # CentOS:8_5 # CentOS 8
          ImageName = RedHat:RHEL:79-gen2:7.9.2023 # 79-gen2 # RHEL 7
          ImageName = microsoftsqlserver:sql2019-ws2019:web:latest # ws2019 # Windows
          ImageName = Canonical:UbuntuServer:18_04-lts-gen2:latest # 18_04 # Ubuntu 18.04
          ImageName = microsoft-dsvm:ubuntu-hpc:1804:latest # hpc:1804 # Ubuntu 18.04
          ImageName = Canonical:0001-com-ubuntu-server-mantic:23_10:latest # mantic # Ubuntu 23.10
          ImageName = Debian:debian-12:12-gen2:latest # debian-12 # Debian 12
          ImageName = Oracle:Oracle-Linux:ol79:latest # ol79 # Oracle Linux 7
          ImageName = MicrosoftCBLMariner:cbl-mariner:cbl-mariner-2:latest # mariner-2 # Azure Linux 2
          Azure.Publisher = RedHat|Azure.Offer = RHEL|Azure.Sku = 7.9 # RedHat:RHEL:7.9 # RHEL 7
          Azure.Offer = WindowsServer # WindowsServer # Windows
          ImageId = /g/images/golden|ImageOS = Windows # images/golden # Windows
          Azure.ImageOS = windows # Azure.ImageOS # Windows
          JetpackPlatform = centos-7 # centos-7 # CentOS 7
          ImageName = /galleries/g/images/CentOS79-hpc/versions/9.0.1 # CentOS79-hpc # CentOS 7
          ImageName = ${big ? "almalinux8" : "cycle.image.centos7"} # centos7 # CentOS 7
          ImageName = $I|[parameter i]|DefaultValue = cycle.image.centos7 # the default of $I # CentOS 7
          ImageName = $I|[parameter I]|Config.OS = Windows # $I # Windows
          """)
  void namesTheImageAndPatchesNothing(String entries, String image, String system) {
    String text = ARRAY + entries.replace('|', '\n');

    assertThat(gaps(text)).singleElement().asString().contains(image, " " + system + ". ");
    assertThat(patch(text)).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({
    "cycle.image.ubuntu24, Ubuntu 24.04",
    "almalinux-8, AlmaLinux 8",
    "Alma Linux 8, AlmaLinux 8",
    "cycle.image.rocky9-poc, Rocky 9",
    "almalinux:almalinux-x86_64:10-gen2:latest, AlmaLinux 10",
    "almalinux:almalinux-hpc:8_7-hpc-gen2:7.0.0, AlmaLinux 8",
    "RedHat:RHEL:810-gen2:latest, RHEL 8",
    "resf:rockylinux-aarch64:9-base:latest, Rocky 9",
    "Canonical:0001-com-ubuntu-server-jammy:22_04-lts-gen2:latest, Ubuntu 22.04",
    "microsoft-dsvm:ubuntu-hpc:2004:latest, Ubuntu 20.04",
    "MicrosoftCBLMariner:azure-linux-3:azure-linux-3-gen2:latest, Azure Linux 3"
  })
  void knowsASupportedImage(String image, String system) {
    Verdict verdict = check(patch(ARRAY + "ImageName = " + image)).get(0);

    assertThat(verdict.gaps()).isEmpty();
    assertThat(verdict.covered()).contains(system + " is supported");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/resourceGroups/windows/providers/c/images/darwin-winter",
        "acme:twin:v7:latest",
        "/images/ubuntu-20180101"
      })
  void anImageThatNamesNoSystemIsPatchedAndNamedAsUnevaluated(String image) {
    Verdict verdict = check(patch(ARRAY + "ImageName = " + image)).get(0);

    assertThat(verdict.gaps()).isEmpty();
    assertThat(verdict.unevaluated()).singleElement().asString().contains(image);
  }

  @Test
  void theNearestImageDecidesWhicheverKeyNamesIt() {
    String text =
        ARRAY
            + "Azure.Offer = ubuntu-hpc\nAzure.Sku = 2204\n[[node defaults]]\nImageName = cycle.image.win2022\nImageOS = windows\n";

    assertThat(gaps(patch(text))).isEmpty();
  }

  /** The second file is what release 1.0.0 made of the first, with the spec in the defaults. */
  @ParameterizedTest
  @ValueSource(strings = {"mixed.txt", "mixed-patched-by-1.0.0.txt"})
  void onlyTheSupportedNodesOfAMixedClusterHaveTheSpec(String file) {
    String patched = patch(Samples.read(file));

    assertThat(withSpec(patched)).containsExactly("queue", "trace");
    assertThat(check(patched)).map(Verdict::isProtected).containsExactly(true, false, false, true);
    assertThat(patch(patched)).isEqualTo(patched);
  }

  @Test
  void aSpecThatMovesKeepsItsEntries() {
    String patched =
        patch(
            MIXED
                + "[cluster Next]\nParentName = Studio\n[[node defaults]]\n"
                + SPEC
                + "Locker = site\n[[nodearray trace]]\n[[node queue]]\n");

    assertThat(Samples.parse(patched).clusters().get(1).realNodes())
        .filteredOn(Node::hasOurSpec)
        .map(node -> node.specs().get(0).value("Locker").text())
        .containsExactly("site", "site");
  }

  @Test
  void aParentOfAnUnsupportedNodeGoesWithoutAndSaysWhy() {
    String patched = patch(MIXED.replace("Extends = desktop", "Extends = queue, desktop"));

    assertThat(withSpec(patched)).containsExactly("trace");
    assertThat(check(patched).get(0).gaps())
        .singleElement()
        .asString()
        .contains("would inherit it");
  }

  @Test
  void anUnsupportedNodeKeepsTheProjectThatMountsLustreThere() {
    String text =
        Samples.read("predecessor.txt")
            .replace("[[nodearray align]]", "[[nodearray align]]\nImageName = cycle.image.centos7");

    String patched = patch(text);

    assertThat(node(patched, "align").specs()).singleElement().matches(Spec::isPredecessor);
    assertThat(node(patched, "align").configured("amlfs.client_ver").text()).startsWith("2.15.1");
    assertThat(node(patched, "login").specs()).singleElement().matches(Spec::isOurs);
  }

  @ParameterizedTest
  @ValueSource(strings = {"$I", "cycle.image.sles15-hpc", "/images/centos7-rebuilt"})
  void aNodeThatMayWorkWithTheSpecKeepsIt(String image) {
    String text =
        "[parameter I]\nDefaultValue = cycle.image.centos7\n"
            + ARRAY
            + "ImageName = "
            + image
            + "\n[[node defaults]]\n"
            + SPEC;

    assertThat(withSpec(patch(text))).containsExactly("a");
    assertThat(gaps(patch(text))).singleElement().asString().startsWith("unsupported image");
  }

  @ParameterizedTest
  @ValueSource(strings = {"cycle.image.sles15-hpc", "/images/centos7-rebuilt"})
  void theSpecInANodesOwnSectionOverrulesADoubt(String image) {
    Verdict verdict = check(patch(ARRAY + "ImageName = " + image + "\n" + SPEC)).get(0);

    assertThat(verdict.gaps()).isEmpty();
    assertThat(verdict.unevaluated()).singleElement().asString().contains(image);
  }

  private static List<String> withSpec(String text) {
    return Samples.parse(text).realNodes().stream()
        .filter(Node::hasOurSpec)
        .map(node -> node.section().name())
        .toList();
  }
}
