package lustreguard.install;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The installer's choices and failures, with a fake agent. SystemdIT installs the real one. */
class AgentInstallTest {
  private static final String INSTALL = "bash " + FakeNode.SCRIPTS + "20-install-agent.sh";
  private static final String NAME = "lustre-guard-" + Checkout.VERSION;
  private static final String CONFIG = "/etc/lustre-guard.conf";
  private static final String UNIT = "/etc/systemd/system/lustre-guard.service";

  private FakeNode node;

  @BeforeEach
  void makeNode(@TempDir Path root) throws Exception {
    node = new FakeNode(root);
    writeJava("/fake/jre", "17.0.15");
    writeJava("/fake/bundled", "25.0.3");
    upload("first");
  }

  private void writeJava(String home, String version) throws IOException {
    node.writeProgram(
        home + "/bin/java", "#!/bin/sh\necho 'openjdk version \"" + version + "\"' >&2\n");
  }

  private void upload(String build) throws Exception {
    node.shell(
            """
            set -e
            build=%s name=%s
            rm -rf /fake/locker && mkdir -p /fake/locker/$name/bin && cd /fake/locker
            cp /fake/bin/lustre-guard $name/bin/ && echo $build >$name/build
            tar -czf $name-no-runtime.tar.gz $name
            cp -R /fake/bundled $name/runtime
            tar -czf $name-linux-x64.tar.gz $name
            sha256sum *.gz >$name.sha256
            """
                .formatted(build, NAME))
        .succeeded();
  }

  private Result install() throws Exception {
    return node.shell(INSTALL);
  }

  /** The build that the fake service runs, and the settings that it read. */
  private String running() throws IOException {
    return node.read("/fake/running").strip();
  }

  private Path runtime() throws IOException {
    return Files.readSymbolicLink(node.path("/opt/lustre-guard/current/runtime"));
  }

  @Test
  void installsOnceAndLeavesTheRunningAgentAlone() throws Exception {
    install().succeeded();
    install().succeeded();
    assertThat(running()).isEqualTo("first # {}");
    assertThat(node.calls("systemctl restart")).hasSize(1);
    assertThat(node.calls("jetpack download")).filteredOn(c -> c.endsWith(".gz")).hasSize(1);
    assertThat(node.path("/opt/lustre-guard").toFile().list())
        .containsExactlyInAnyOrder("current", "releases", "uninstall");
    node.shell("/usr/bin/lustre-guard --version").succeeded();
  }

  @Test
  void keepsSecretsOutOfTheLogAndFromOtherUsers() throws Exception {
    node.set("lustre_guard", "{\"webhook\": \"https://hooks.example/hunter2\"}");
    assertThat(install().succeeded()).doesNotContain("hunter2");
    assertThat(node.read(CONFIG)).contains("hunter2");
    assertThat(node.mode(CONFIG)).isEqualTo("rw-------");
    assertThat(node.calls("jetpack config -")).isEmpty();
  }

  @Test
  void restartsForNewSettings() throws Exception {
    install().succeeded();
    node.set("lustre_guard", "{\"grace\": \"9s\"}");
    install().succeeded();
    assertThat(running()).isEqualTo("first # {\"grace\": \"9s\"}");
  }

  @Test
  void upgradesAndKeepsOneOlderRelease() throws Exception {
    for (String build : new String[] {"first", "second", "third"}) {
      upload(build);
      install().succeeded();
      assertThat(running()).startsWith(build);
    }
    assertThat(node.shell("sort /opt/lustre-guard/releases/*/build").succeeded())
        .isEqualTo("second\nthird\n");
  }

  @Test
  void mendsADamagedRelease() throws Exception {
    install().succeeded();
    Files.delete(node.path("/opt/lustre-guard/current/runtime/bin/java"));
    assertThat(install().succeeded()).contains("is damaged");
    node.shell("/usr/bin/lustre-guard --version").succeeded();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "second | echo x >>/fake/locker/*x64.tar.gz | does not match its SHA-256 sum",
        "second | echo >/fake/locker/*.sha256 | does not match its SHA-256 sum",
        "second | rm /fake/locker/*x64.tar.gz | cyclecloud project upload",
        "corrupt | true | does not start",
        "second | echo misspelt >/fake/config/lustre_guard | unknown setting",
        "second | touch /fake/jetpack-is-broken | jetpack could not read"
      })
  void aBadUpgradeNeverStopsTheOldAgent(String build, String fault, String cause) throws Exception {
    node.set("lustre_guard", "{}");
    install().succeeded();
    upload(build);
    assertThat(node.shell(fault + "; " + INSTALL).failed()).contains(cause);
    assertThat(node.calls("systemctl restart")).hasSize(1);
    assertThat(running()).isEqualTo("first # {}");
    assertThat(node.read("/opt/lustre-guard/current/build")).isEqualTo("first\n");
    assertThat(node.has("/opt/lustre-guard/.installing")).isFalse();
  }

  @Test
  void anUpgradeThatCrashesIsTakenBackWithItsSettingsAndUnits() throws Exception {
    install().succeeded();
    node.write(UNIT, "the first release's unit");
    upload("crashes");
    node.set("lustre_guard", "{\"new\": 1}");
    assertThat(install().failed()).contains("the previous agent is running again");
    assertThat(running()).isEqualTo("first # {}");
    assertThat(node.read(UNIT)).isEqualTo("the first release's unit");
    assertThat(node.mode(CONFIG)).isEqualTo("rw-------");
  }

  @Test
  void aFirstInstallThatCrashesLeavesNoService() throws Exception {
    upload("crashes");
    assertThat(install().failed()).contains("did not start as a service");
    assertThat(node.calls("systemctl stop")).hasSize(1);
    assertThat(node.has(UNIT)).isFalse();
    assertThat(node.has("/opt/lustre-guard/current")).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "/opt/lustre-guard, size=40m, it has 40 MB free",
    "/opt/lustre-guard, nr_inodes=3, it has no inodes left",
    "/etc, size=4k, it has 0 MB free"
  })
  void namesTheFileSystemThatIsFull(String point, String option, String lack) throws Exception {
    String fill = "mkdir -p %1$s; mount -t tmpfs -o %2$s none %1$s; ".formatted(point, option);
    assertThat(node.shell(fill + "echo >/etc/filler; " + INSTALL).failed())
        .contains("the file system mounted on " + point + " is full: " + lack);
  }

  @ParameterizedTest
  @CsvSource({
    "UBUNTU_24, openjdk-17-jre-headless",
    "ALMA_8, java-17-openjdk-headless",
    "RHEL_10, java-21-openjdk-headless",
    "AZURE_LINUX_3, msopenjdk-17"
  })
  void usesTheDistributionsJavaOnArm64(Distribution system, String jre) throws Exception {
    node.become(system);
    node.write("/fake/machine", "aarch64\n");
    node.write("/fake/offers", jre + " 1\n");
    writeJava("/usr/lib/jvm/java-11", "11.0.2");
    install().succeeded();
    install().succeeded();
    assertThat(node.installed()).containsExactly(jre);
    assertThat(runtime()).isEqualTo(Path.of("/usr/lib/jvm", jre));
    assertThat(node.calls("jetpack download")).noneMatch(call -> call.contains("x64"));
  }

  @Test
  void usesAnInstalledJavaWhenTheBundledOneNeedsANewerGlibc() throws Exception {
    node.writeProgram("/fake/bundled/bin/java", "#!/bin/sh\necho GLIBC_2.34 not found\nexit 1\n");
    upload("first");
    writeJava("/usr/lib/jvm/java-17-openjdk-17.0.15", "17.0.15");
    node.link("/usr/lib/jvm/jre-17", "java-17-openjdk-17.0.15");
    install().succeeded();
    assertThat(runtime()).isEqualTo(Path.of("/usr/lib/jvm/jre-17"));
  }

  @Test
  void saysWhatToDoWhereNoJavaCanBeHad() throws Exception {
    node.write("/fake/machine", "aarch64\n");
    assertThat(install().failed()).contains("amlfs.java_home");
  }

  @Test
  void usesTheSitesJava() throws Exception {
    writeJava("/opt/site java", "21");
    node.set("amlfs.java_home", "/opt/site java");
    node.shell("chmod -R go-w /opt; " + INSTALL).succeeded();
    assertThat(runtime()).isEqualTo(Path.of("/opt/site java"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"/opt/missing", "/opt/old", "/opt/open"})
  void refusesASitesJavaThatIsMissingOldOrWritable(String home) throws Exception {
    writeJava("/opt/old", "1.8.0_392");
    writeJava("/opt/open", "21");
    node.set("amlfs.java_home", home);
    assertThat(node.shell("chmod 777 /opt/open/bin; " + INSTALL).failed()).contains(home);
    assertThat(node.has("/fake/running")).isFalse();
  }

  @Test
  void uninstallsWithoutTheSpecAndSparesTheSitesHooks() throws Exception {
    install().succeeded();
    node.write("/etc/lustre-guard.d/before/checkpoint", "");
    node.shell("rm -r /mnt/cluster-init; /opt/lustre-guard/uninstall").succeeded();
    assertThat(node.has("/fake/hooks-removed")).isTrue();
    assertThat(node.shell("find /etc /opt /run /usr -name '*lustre-guard*'").succeeded())
        .isEqualTo("/etc/lustre-guard.d\n");
  }

  @Test
  void staysInstalledWhileJetpacksHooksStillCallIt() throws Exception {
    install().succeeded();
    node.write("/fake/hooks-are-stuck", "");
    assertThat(node.shell("/opt/lustre-guard/uninstall").failed()).contains("jetpack's hooks");
    node.shell("/usr/bin/lustre-guard --version").succeeded();
  }
}
