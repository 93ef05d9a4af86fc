package lustreguard.admin.template;

import static lustreguard.admin.template.Samples.check;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class CheckerTest {
  private static final String SPEC = "[[[cluster-init lustre-guard:default:3.4.5]]]\n";
  private static final String KEYS = "[[[configuration]]]\n";

  private static final String MOUNTED = KEYS + "amlfs.mgs_ip = 10.0.4.4@tcp\n";
  private static final String SECOND = "amlfs.b.mgs_ip = 10.0.5.4\namlfs.b.mount_point = /b\n";
  private static final String NATIVE =
      "[[[configuration cyclecloud.mounts.c]]]\ntype = Lustre\nmountpoint = /c/\n";

  /** What is appended goes to the abstract parent of "changed", from line 14. */
  private static final String CLUSTER =
      """
      [parameter On]
      DefaultValue = true
      [cluster c]
      [[node defaults]]
      EnableTerminateNotification = true
      TerminateNotificationTimeout = 10m
      [[[cluster-init lustre-guard:default:3.4.5]]]
      Order = 20000
      [[nodearray sound]]
      [[nodearray changed]]
      Extends = parent
      [[node parent]]
      Abstract = true
      """;

  static Stream<Arguments> gaps() {
    return Stream.of(
        arguments("EnableTerminateNotification = false", "is \"false\" (line 14)"),
        arguments("EnableTerminateNotification := undefined", "is not set (line 14)"),
        arguments("EnableTerminateNotification = ${a || b}", "depends on an expression"),
        arguments("EnableTerminateNotification = $Off", "$Off, which the form does not have"),
        arguments("TerminateNotificationTimeout = 20m", "must be 5m to 15m, but is \"20m\""),
        arguments(SPEC + "Project = other\nOrder = 1", "no lustre-guard spec"),
        arguments(SPEC + "Version = 3.4.4", "version is \"3.4.4\" (line 15), not 3.4.5"),
        arguments(SPEC + "SourceLocker = cyclecloud", "Microsoft's built-in projects"),
        arguments(SPEC + "Disabled = true", "Disabled is \"true\""),
        arguments(SPEC + "Order = last", "Order is \"last\""),
        arguments("[[[cluster-init logs:default]]]\nOrder = 20000", "not ordered after"),
        arguments("[[[cluster-init cyclecloud-amlfs:default:2.0.0]]]", "kill jobs on a Freeze"),
        arguments(KEYS + "amlfs.mgs_ip = 1.0.0.1", "a placeholder"),
        arguments(KEYS + "amlfs.mgs_ip = 1.0.0.1@tcp", "a placeholder"),
        arguments(KEYS + "amlfs.mgs_ip = $address", "add the parameter"),
        arguments(
            KEYS + "amlfs.mgs_ip = 10.0.4.4:/lustrefs /a\namlfs.mount_point = /b",
            "(line 16): \"/b\" contradicts \"/a\" in amlfs.mgs_ip"),
        arguments(
            KEYS + "amlfs.mgs_ip = 10.0.4.4 /a\nlustre_guard.mount = /lustre",
            "leaves out the Lustre mount, \"/a\""),
        arguments(KEYS + "amlfs.mount_point = lustre", "give an absolute path"),
        arguments(KEYS + "amlfs.mount_point = /", "give an absolute path"),
        arguments(KEYS + "amlfs.mgs_ip = 10.0.4.256", "give the MGS's address"),
        arguments(KEYS + "amlfs.mountpoint = /x", "unknown key amlfs.mountpoint (line 15); did"),
        arguments(MOUNTED + "AMLFS.mgs_ip = 10.0.5.4", "given twice (lines 15 and 16)"),
        arguments(MOUNTED + "[[[configuration amlfs]]]\nmgs_ip = 10.0.5.4", "given twice"),
        arguments(KEYS + "lustre_guard.mount = /a\nlustre_guard.mount = /b", "given twice"),
        arguments(KEYS + "amlfs.b.mgs_ip = 10.0.5.4", "amlfs.b.mount_point is not set"),
        arguments(MOUNTED + SECOND + "lustre_guard.mount = /lustre", "Lustre mount, \"/b\""),
        arguments(KEYS + "lustre_guard.mount = /a\n" + NATIVE, "Lustre mount, \"/c\""),
        arguments(KEYS + SECOND + "lustre_guard.report_dir = /b/x", "report_dir, \"/b/x\", is on"),
        arguments(KEYS + "lustre_guard.state_dir = /c/x\n" + NATIVE, "state_dir, \"/c/x\", is on"),
        arguments(KEYS + "lustre_guard.vm_name = htc_1", "fits one VM"),
        arguments(KEYS + "lustre_guard.dry_run = True", "nothing is released"),
        arguments(KEYS + "lustre_guard.dry-run = yes", "nothing is released"),
        arguments(KEYS + "lustre_guard.grase = ${a + b}", "did you mean grace?"),
        arguments(KEYS + "lustre_guard.grace = soon", "line 15: lustre_guard.grace: "),
        arguments(KEYS + "lustre_guard.grace = $Grace", "add the parameter"),
        arguments(KEYS + "lustre_guard.poll_interval = 60s", "is not from 250ms to 10s"),
        arguments(KEYS + "lustre_guard.shield = spot", "is not one of auto, on, off"),
        arguments(KEYS + "lustre_guard.lock_age = 30", "needs a unit"),
        arguments(KEYS + "lustre_guard.flush_interval = 10ms", "is not from 100ms to 1h"),
        arguments(KEYS + "lustre-guard.grace = 5s", "start it with lustre_guard."),
        arguments(MOUNTED + "lustre_guard.mount = /a, /b", "leaves out the Lustre mount"),
        arguments(MOUNTED + "lustre_guard.ignore_mount = /lustre/", "names the Lustre mount"),
        arguments(KEYS + "lustre_guard.endpoint = http://localhost:1", "for rehearsals"));
  }

  @ParameterizedTest
  @MethodSource("gaps")
  void blamesOnlyTheArrayThatInheritsAGap(String entries, String gap) {
    List<Verdict> verdicts = check(CLUSTER + entries);

    assertThat(verdicts)
        .map(Verdict::title)
        .containsExactly("nodearray sound", "nodearray changed");
    assertThat(verdicts.get(0).gaps()).isEmpty();
    assertThat(verdicts.get(1).gaps()).singleElement().asString().contains(gap);
  }

  static Stream<Arguments> notes() {
    return Stream.of(
        arguments("Interruptible = true", "Spot: an eviction gives 30 s"),
        arguments("Interruptible = $On", "if Spot: "),
        arguments("EnableTerminateNotification = $On", "$On can turn the notification off"),
        arguments("[[[cluster-init lustre-guard:execute]]]", "lustre-guard ships only the spec"),
        arguments(SPEC + "Optional = true", "the spec is Optional"),
        arguments(SPEC + "Version = 4.0.0", "the spec is newer than this command"),
        arguments("AdditionalClusterInitSpecs = $On\n" + SPEC + "Order = 5", "with Order 5"),
        arguments(
            KEYS + "lustre_guard.webhook = https://a.logic.azure.com/b", "the webhook may be"),
        arguments(KEYS + "amlfs.client_ver = 2.15.1-29-gbae0abe", "amlfs.client_ver is"));
  }

  @ParameterizedTest
  @MethodSource("notes")
  void aNoteIsNoGap(String entries, String note) {
    List<Verdict> verdicts = check(CLUSTER + entries);

    assertThat(verdicts).allMatch(Verdict::isProtected);
    assertThat(verdicts.get(0).notes()).noneMatch(words -> words.startsWith(note));
    assertThat(verdicts.get(1).notes()).anyMatch(words -> words.startsWith(note));
  }

  static Stream<Arguments> unevaluated() {
    return Stream.of(
        arguments(KEYS + "lustre_guard.dry_run = ${a || b}", "lustre_guard.dry_run depends on"),
        arguments(KEYS + "amlfs.mgs_ip = ${a + b}", "amlfs.mgs_ip depends on"),
        arguments(KEYS + "amlfs.mount_point = /data/$On", "amlfs.mount_point depends on"),
        arguments("[[[cluster-init logs:default]]]\nOrder = ${a + 1}", "the Order of"),
        arguments("[[[cluster-init logs]]]\nProject = ${a + b}", "the project of"),
        arguments("TerminateNotificationTimeout = ${a + b}", "it must come to 5m to 15m"),
        arguments(KEYS + "lustre_guard.grace_checkpoint = `10s`", "the back-ticks in"),
        arguments("Interruptible = ${a + b}", "Interruptible depends on"),
        arguments("AdditionalClusterInitSpecs = $On", "the specs in AdditionalClusterInitSpecs"),
        arguments("ImageId = /subscriptions/s/images/golden", "images/golden"));
  }

  @ParameterizedTest
  @MethodSource("unevaluated")
  void saysWhatItCouldNotEvaluate(String entries, String words) {
    List<Verdict> verdicts = check(CLUSTER + entries);

    assertThat(verdicts).allMatch(Verdict::isProtected);
    assertThat(verdicts.get(0).unevaluated()).noneMatch(line -> line.contains(words));
    assertThat(verdicts.get(1).unevaluated()).anyMatch(line -> line.contains(words));
  }

  @Test
  void theJsonHasWhatCannotBeEvaluatedOnce() {
    String entries =
        KEYS + "lustre_guard.grace = ${a + b}\n[[[cluster-init logs:default]]]\nOrder = ${a + 1}";
    CheckJson.Entry node = CheckJson.of(check(CLUSTER + entries)).nodes().get(1);
    assertThat(node.unevaluated())
        .contains(
            "lustre_guard.grace depends on an expression that only CycleCloud can evaluate (line 15)",
            "the Order of [[[cluster-init logs:default]]] (line 16); keep it below 20000");
    assertThat(node.notes()).noneMatch(note -> note.contains("(line 1"));
  }

  static Stream<Arguments> schedulers() {
    return Stream.of(
        arguments("[[[cluster-init cyclecloud/lsf:worker]]]", "LSF"),
        arguments(KEYS + "run_list = recipe[lsf::master]", "LSF"),
        arguments("[[[cluster-init x]]]\nProject = Symphony", "Symphony"),
        arguments("[[[configuration symphony]]]\nversion = 7", "Symphony"));
  }

  @ParameterizedTest
  @MethodSource("schedulers")
  void saysWhichSchedulersGetNoRequeue(String entries, String name) {
    assertThat(check(CLUSTER + entries))
        .allMatch(Verdict::isProtected)
        .allSatisfy(
            verdict ->
                assertThat(verdict.notes())
                    .anyMatch(note -> note.startsWith(name + " gets the release but no requeue")));
  }

  @Test
  void withoutAnOrderTheSpecMustBeWrittenLast() {
    String other = "[[[cluster-init logs:default]]]\n";
    String node = "[cluster c]\n[[node head]]\n";

    assertThat(Samples.gaps(node + other + SPEC)).isEmpty();
    assertThat(Samples.gaps(node + SPEC + other)).singleElement().asString().contains("(line 4)");
  }

  @Test
  void acceptsTheSettingsThatTheAgentDoes() {
    String settings =
        """
        amlfs.mount_point = /data/
        amlfs.mount_options = "defaults", "nofail"
        [[[configuration Lustre_Guard]]]
        Grace_Preempt = "3 s"
        mount = /apps, /data
        spare_user = ldap, backup
        report_dir =
        grace_checkpoint = 1 min
        requeue = False
        shield = On
        flush_interval = "500 ms"
        lock_age = None
        abandon_unwritten = no
        webhook = "https://a.logic.azure.com:443/invoke?sp=%2Ftriggers%2Fmanual&sig=a_b-c"
        webhook_format = Teams
        webhook_on = trouble
        """;

    assertThat(check(CLUSTER + MOUNTED + settings).get(1))
        .satisfies(verdict -> assertThat(verdict.gaps()).isEmpty())
        .satisfies(verdict -> assertThat(verdict.notes()).isEmpty());
  }

  @Test
  void namesEachFileSystem() {
    Verdict verdict =
        check(
                CLUSTER
                    + MOUNTED
                    + SECOND
                    + "lustre_guard.mount = /b, /lustre\n"
                    + NATIVE
                    + "disabled = true")
            .get(1);

    assertThat(verdict.gaps()).isEmpty();
    assertThat(verdict.covered())
        .contains("mounts Lustre from 10.0.4.4 on /lustre", "mounts Lustre from 10.0.5.4 on /b");
  }

  @Test
  void neverShowsTheWebhook() {
    assertThat(Samples.gaps(CLUSTER + KEYS + "lustre_guard.webhook = htps://chat.example/secret"))
        .singleElement()
        .asString()
        .contains("lustre_guard.webhook")
        .doesNotContain("secret");
  }

  @Test
  void twoVersionsOnOneNodeAreAGap() {
    assertThat(Samples.gaps(CLUSTER + SPEC.replace("3.4.5", "4.0.0")))
        .singleElement()
        .asString()
        .startsWith("more than one version");
  }

  @Test
  void aFieldThatFeedsNoKeyIsAGap() {
    assertThat(Samples.gaps(CLUSTER + "[parameter mgs_ip]"))
        .containsOnly("the form's mgs_ip never reaches amlfs.mgs_ip; run template patch");
  }
}
