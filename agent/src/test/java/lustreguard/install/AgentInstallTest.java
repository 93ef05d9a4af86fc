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

/** How cluster-init gets the tarball and its settings to the installer. The agent is a fake. */
class AgentInstallTest {
  private static final String INSTALL = "bash " + FakeNode.SCRIPTS + "20-install-agent.sh";

  private FakeNode node;
  private FakeAgent agent;

  @BeforeEach
  void makeNode(@TempDir Path root) throws Exception {
    node = new FakeNode(root);
    agent = new FakeAgent(node);
  }

  private Result install() throws Exception {
    return node.shell(INSTALL);
  }

  private Path runtime() throws IOException {
    return Files.readSymbolicLink(node.path("/opt/lustre-guard/current/runtime"));
  }

  @Test
  void installsOnceAndLeavesTheRunningAgentAlone() throws Exception {
    install().succeeded();
    install().succeeded();
    assertThat(agent.running()).isEqualTo("first # {}");
    assertThat(node.calls("systemctl restart")).hasSize(1);
    assertThat(node.path("/opt/lustre-guard").toFile().list())
        .containsExactlyInAnyOrder("current", "releases", "uninstall");
    node.shell("/usr/bin/lustre-guard --version").succeeded();
  }

  @Test
  void keepsSecretsOutOfTheLogAndFromOtherUsers() throws Exception {
    node.set("lustre_guard", "{\"webhook\": \"https://hooks.example/hunter2\"}");
    assertThat(node.shell(INSTALL.replace("bash", "bash -x")).succeeded())
        .doesNotContain("hunter2");
    assertThat(node.read(FakeAgent.CONFIG)).contains("hunter2");
    assertThat(node.mode(FakeAgent.CONFIG)).isEqualTo("rw-------");
    assertThat(node.read("/fake/calls")).doesNotContain("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          filer:/shared | filer:/sched | | /shared/lustre-guard
          | filer:/sched | | /sched/lustre-guard
          10.0.0.4@tcp:/lustrefs | filer:/sched | | /sched/lustre-guard
          filer:/shared -r | filer:/sched | | /sched/lustre-guard
          filer:/shared | filer:/sched | /shared | /sched/lustre-guard
          | | |
          """)
  void theRecordsGoToTheFirstShareThatIsNotLustre(
      String shared, String sched, String mountPoint, String chosen) throws Exception {
    if (mountPoint != null) {
      node.set("amlfs.mgs_ip", "10.0.0.4");
      node.set("amlfs.mount_point", mountPoint);
    }
    String said =
        node.shell(
                "mkdir /shared /sched; "
                    + (shared == null ? "" : "mount -t tmpfs " + shared + " /shared; ")
                    + (sched == null ? "" : "mount -t tmpfs " + sched + " /sched; ")
                    + INSTALL)
            .succeeded();

    assertThat(agent.running()).endsWith(chosen == null ? "{}" : "report-dir = " + chosen);
    assertThat(said.contains("no eviction leaves a record")).isEqualTo(chosen == null);
  }

  @Test
  void aSiteCanHaveNoRecords() throws Exception {
    node.set("lustre_guard", "{\"report_dir\": \"none\"}");
    node.shell("mkdir /shared; mount -t tmpfs filer:/shared /shared; " + INSTALL).succeeded();

    assertThat(agent.running()).endsWith("report-dir = none");
  }

  @Test
  void restartsForNewSettings() throws Exception {
    install().succeeded();
    node.set("lustre_guard", "{\"grace\": \"9s\"}");
    install().succeeded();
    assertThat(agent.running()).isEqualTo("first # {\"grace\": \"9s\"}");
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
    agent.upload(build);
    assertThat(node.shell(fault + "; " + INSTALL).failed()).contains(cause);
    assertThat(node.calls("systemctl restart")).hasSize(1);
    assertThat(agent.running()).isEqualTo("first # {}");
    assertThat(node.read("/opt/lustre-guard/current/lib/build")).isEqualTo("first\n");
    assertThat(node.has("/opt/lustre-guard/.download")).isFalse();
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
    agent.writeJava("/usr/lib/jvm/java-11", "11.0.2");
    install().succeeded();
    install().succeeded();
    assertThat(node.installed()).containsExactly(jre);
    assertThat(runtime()).isEqualTo(Path.of("/usr/lib/jvm", jre));
    assertThat(node.calls("jetpack download")).noneMatch(call -> call.contains("x64"));
  }

  @Test
  void usesAnInstalledJavaWhenTheBundledOneNeedsANewerGlibc() throws Exception {
    node.writeProgram("/fake/bundled/bin/java", "#!/bin/sh\necho GLIBC_2.34 not found\nexit 1\n");
    agent.upload("first");
    agent.writeJava("/usr/lib/jvm/java-17-openjdk-17.0.15", "17.0.15");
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
    agent.writeJava("/opt/site java", "21");
    node.set("amlfs.java_home", "/opt/site java");
    node.shell("chmod -R go-w /opt; " + INSTALL).succeeded();
    assertThat(runtime()).isEqualTo(Path.of("/opt/site java"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"/opt/missing", "/opt/old", "/opt/open"})
  void refusesASitesJavaThatIsMissingOldOrWritable(String home) throws Exception {
    agent.writeJava("/opt/old", "1.8.0_392");
    agent.writeJava("/opt/open", "21");
    node.set("amlfs.java_home", home);
    assertThat(node.shell("chmod 777 /opt/open/bin; " + INSTALL).failed()).contains(home);
    assertThat(node.has("/fake/running")).isFalse();
  }
}
