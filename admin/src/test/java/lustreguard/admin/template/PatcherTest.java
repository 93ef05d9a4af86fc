package lustreguard.admin.template;

import static lustreguard.admin.template.Samples.gaps;
import static lustreguard.admin.template.Samples.node;
import static lustreguard.admin.template.Samples.patch;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Locale;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PatcherTest {
  private static final String SITE = Samples.read("site.txt");
  private static final String PATCHED = Samples.read("site-patched.txt");
  private static final String DEFAULTS = "[cluster c]\n[[nodearray a]]\n[[node defaults]]\n";
  private static final String SPEC = "[[[cluster-init lustre-guard:default:3.4.5]]]";

  @ParameterizedTest
  @ValueSource(strings = {"\n", "\r\n", "\r"})
  void addsTheProjectWithTheLineBreaksOfTheFile(String newline) {
    assertThat(patch(SITE.replace("\n", newline))).isEqualTo(PATCHED.replace("\n", newline));
  }

  @Test
  void changesNothingTheSecondTime() {
    assertThat(patch(PATCHED)).isEqualTo(PATCHED);
    assertThat(gaps(PATCHED)).isEmpty();
  }

  @Test
  void ignoresLetterCase() {
    String shouted = PATCHED.toUpperCase(Locale.ROOT);

    assertThat(patch(SITE.toUpperCase(Locale.ROOT))).isEqualToIgnoringCase(PATCHED);
    assertThat(patch(shouted)).isEqualTo(shouted);
  }

  @Test
  void aChosenTimeoutReplacesEveryOtherAndThenStays() {
    String patched = patch(SITE, NoticePeriod.parse("15"));

    assertThat(Samples.check(patched))
        .filteredOn(verdict -> verdict.node().is("nodearray"))
        .hasSize(3)
        .allMatch(verdict -> verdict.covered().contains("terminate notification of 15m"));
    assertThat(patch(patched)).isEqualTo(patched);
  }

  @ParameterizedTest
  @ValueSource(strings = {"= 4m", "= 16", "= 330s", "= soon", "=", ":= undefined", "= $Missing"})
  void replacesATimeoutThatAzureMayRefuse(String value) {
    String patched = patch("[cluster c]\n[[nodearray a]]\nTerminateNotificationTimeout " + value);

    assertThat(patched).containsOnlyOnce("Timeout").contains("Timeout = 5m\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"= 10m", "= 15", "= ${a + b}", "= $Open"})
  void keepsATimeoutThatExistsThoughAnotherParentGetsOne(String value) {
    String text =
        "[parameter Open]\n[cluster c]\n[[nodearray a]]\nExtends = base, head\n[[node head]]\n"
            + "[[node base]]\nAbstract = true\nTerminateNotificationTimeout "
            + value;

    String patched = patch(text);

    assertThat(node(patched, "a").value(NoticePeriod.TIMEOUT_KEY).text())
        .isEqualTo(node(text, "a").value(NoticePeriod.TIMEOUT_KEY).text());
    assertThat(node(patched, "head").value(NoticePeriod.TIMEOUT_KEY).text()).isEqualTo("5m");
    assertThat(gaps(patched)).isEmpty();
  }

  @Test
  void aSingleNodeGetsTheNotificationUnlessItMayBeSpot() {
    String patched = patch("[cluster c]\n[[node a]]\n[[node b]]\nInterruptible = true\n");

    assertThat(node(patched, "a").value(NoticePeriod.SWITCH_KEY).alwaysTrue()).isTrue();
    assertThat(node(patched, "b").value(NoticePeriod.SWITCH_KEY).isSet()).isFalse();
  }

  /** The file is what release 1.0.0 made of site.txt. */
  @Test
  void whatTheFirstReleasePatchedChecksAndKeepsItsTimeouts() {
    String old = Samples.read("site-patched-by-1.0.0.txt");

    assertThat(new Checker("1.0.0").check(Samples.parse(old))).allMatch(Verdict::isProtected);
    String patched = patch(old);
    assertThat(patched.lines())
        .containsSubsequence(old.replace("1.0.0", Samples.VERSION).lines().toList());
    assertThat(patched.lines()).hasSize((int) old.lines().count() + 2);
    assertThat(gaps(patched)).isEmpty();
  }

  @Test
  void upgradesAnOlderVersionAndNothingElse() {
    assertThat(patch(PATCHED.replace("3.4.5", "3.3.10"))).isEqualTo(PATCHED);
  }

  @Test
  void neverDowngrades() {
    String newer = PATCHED.replace("3.4.5", "3.10.0");

    assertThat(patch(newer)).isEqualTo(newer);
  }

  @ParameterizedTest
  @CsvSource({
    "lustre-guard:default, lustre-guard:default:3.4.5",
    "cyclecloud/lustre-guard:default:3.4.5, lustre-guard:default:3.4.5",
    "site/lustre-guard:default:1.0.0, site/lustre-guard:default:3.4.5"
  })
  void mendsTheSpecsName(String before, String after) {
    assertThat(patch(DEFAULTS + "[[[cluster-init " + before + "]]]\n"))
        .containsOnlyOnce("cluster-init")
        .contains("[[[cluster-init " + after + "]]]\nOrder = 20000\n");
  }

  @Test
  void upgradesTheLongForm() {
    String spec =
        "[[[cluster-init guard]]]\nProject = lustre-guard\nSpec = default\nVersion = %s\nLocker = site\n";

    assertThat(patch(DEFAULTS + spec.formatted("1.0.0")))
        .containsOnlyOnce("cluster-init")
        .contains(spec.formatted("3.4.5") + "Order = 20000\n");
  }

  @Test
  void keepsOnlyTheNewestOfANodesCopies() {
    String old = "[[[cluster-init lustre-guard:default:1.0.0]]]\nLocker = old\n";

    assertThat(patch(DEFAULTS + old + SPEC + "\nLocker = new\n"))
        .containsOnlyOnce("cluster-init")
        .containsOnlyOnce("Locker")
        .contains(SPEC + "\nLocker = new\n");
  }

  @Test
  void ordersTheSpecAfterALaterOne() {
    assertThat(patch(PATCHED.replace("Order = 10000", "Order = 50000")))
        .isEqualTo(
            PATCHED
                .replace("Order = 10000", "Order = 50000")
                .replace("Order = 20000", "Order = 50001"));
  }

  @Test
  void migratesFromCyclecloudAmlfs() {
    assertThat(patch(Samples.read("predecessor.txt")))
        .isEqualTo(Samples.read("predecessor-patched.txt"));
  }

  @Test
  void migrationKeepsTheSitesOwnAddressAndClient() {
    String text =
        Samples.read("predecessor.txt")
            .replace("1.0.0.1", "10.0.4.4")
            .replace("2.15.1_29_gbae0abe", "2.15.8_39_g2d32b59");

    assertThat(patch(text))
        .doesNotContain("cyclecloud-amlfs")
        .endsWith(text.substring(text.indexOf("[parameters")));
  }

  @Test
  void aPlaceholderAddressGivesWayToTheForm() {
    String patched = patch(DEFAULTS + "[[[configuration]]]\namlfs.mgs_ip = 1.0.0.1\n");

    assertThat(patched).contains("amlfs.mgs_ip = $mgs_ip\n", "[[[parameter mgs_ip]]]");
    assertThat(gaps(patched)).isEmpty();
  }

  @Test
  void addsNoMountPointToContradictAPastedOne() {
    String patched =
        patch(
            DEFAULTS
                + "[[[configuration]]]\namlfs.mgs_ip = mount -t lustre 10.0.4.4@tcp0:/lustrefs /data\n");

    assertThat(patched).doesNotContain("client_path");
    assertThat(gaps(patched)).isEmpty();
  }

  @Test
  void joinsAnAmlfsSectionAndAddsNoFieldForAKeyThatIsSet() {
    String group = "[[[configuration amlfs]]]\nmgs_ip = 10.0.4.4\n";

    assertThat(patch(DEFAULTS + group))
        .contains(group + "mount_point = $client_path\nclient_ver = $amlfs_client_install\n")
        .doesNotContain("parameter mgs_ip");
  }

  @Test
  void givesEachClusterItsDefaultsAndTheFileOneForm() {
    String patched = patch("[cluster c]\n[[nodearray a]]\n[cluster d]\n[[node b]]\n");

    assertThat(patched.lines().filter(line -> line.contains("[[node defaults]]"))).hasSize(2);
    assertThat(patched).containsOnlyOnce("parameter mgs_ip");
    assertThat(gaps(patched)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void addsFieldsAtTheRankOfTheOthers(int rank) {
    String own = "[".repeat(rank) + "parameter Region" + "]".repeat(rank) + "\n";

    assertThat(Template.parse(patch(DEFAULTS + "[parameters Lustre]\n" + own)).sections())
        .filteredOn(section -> section.is("parameter"))
        .hasSize(4)
        .allMatch(section -> section.header().rank() == rank);
  }

  @Test
  void doesNotRepeatThePageTitleOfTheForm() {
    assertThat(patch(DEFAULTS + "[parameters lustre]\n")).contains("[parameters Lustre 2]");
  }
}
