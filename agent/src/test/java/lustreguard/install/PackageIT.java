package lustreguard.install;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import lustreguard.testing.Require;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("system")
class PackageIT {
  private static final String NAME = "lustre-guard-" + Checkout.VERSION;

  private static Path project;
  private static Path blobs;
  private static Path unpacked;
  private static String printed;

  @BeforeAll
  static void pack(@TempDir Path directory) throws Exception {
    Checkout.requireNamespaces();
    Require.that(System.getProperty("os.arch").equals("amd64"), "an x86-64 machine");
    project = directory.resolve("a project");
    blobs = project.resolve("blobs");
    Checkout.copyProject(project);
    printed = Checkout.pack(project).succeeded();
    Checkout.isolated("tar", "-C", directory + "", "-xf", blobs + "/" + NAME + "-linux-x64.tar.gz")
        .succeeded();
    unpacked = directory.resolve(NAME);
  }

  @Test
  void writesTheBlobsThatTheProjectListsWithTheirSums() throws Exception {
    Matcher files =
        Pattern.compile("(?m)^Files = (.*)$")
            .matcher(Files.readString(project.resolve("project.ini")));
    assertThat(files.find()).isTrue();
    assertThat(blobs.toFile().list()).containsExactlyInAnyOrder(files.group(1).split(", ", -1));
    assertThat(Checkout.isolated("env", "-C", blobs + "", "sha256sum", "-c", NAME + ".sha256"))
        .isEqualTo(
            new Result(
                0, "%1$s-linux-x64.tar.gz: OK\n%1$s-no-runtime.tar.gz: OK\n".formatted(NAME)));
  }

  @Test
  void theCommittedFilesFollowTheVersion() {
    for (String file : List.of("project.ini", "specs/default/cluster-init/files/version")) {
      assertThat(Checkout.ROOT.resolve(file))
          .as("run scripts/package after changing the version")
          .hasSameTextualContentAs(project.resolve(file));
    }
  }

  @Test
  void isSmallAndPortableOrSaysThatItIsNot() throws Exception {
    Matcher glibc = Pattern.compile("with glibc 2\\.(\\d+) or newer").matcher(printed);
    assertThat(glibc.find()).as(printed).isTrue();
    boolean portable = Integer.parseInt(glibc.group(1)) <= 28;
    assertThat(printed.contains("not portable")).isEqualTo(!portable);
    if (portable) {
      assertThat(Files.size(blobs.resolve(NAME + "-linux-x64.tar.gz"))).isLessThan(35_000_000);
    }
  }

  @Test
  void runsOnItsOwnRuntimeWithTheClassArchive() throws Exception {
    assertThat(
            Checkout.isolated(
                    "env",
                    "JAVA_TOOL_OPTIONS=-Xshare:on",
                    "JDK_JAVA_OPTIONS=-XshowSettings:properties",
                    unpacked + "/bin/lustre-guard",
                    "--version")
                .succeeded())
        .contains("java.home = " + unpacked + "/runtime", "lustre-guard " + Checkout.VERSION);
  }

  @Test
  void theRuntimeHasEveryModuleThatTheAgentUses() throws Exception {
    List<String> used =
        Checkout.isolated(
                System.getProperty("java.home") + "/bin/jdeps",
                "--list-deps",
                "--ignore-missing-deps",
                unpacked + "/lib/lustre-guard-agent.jar")
            .succeeded()
            .lines()
            .map(String::strip)
            .toList();
    assertThat(used).contains("java.base");
    assertThat(Checkout.isolated(unpacked + "/runtime/bin/java", "--list-modules").succeeded())
        .contains(used);
  }

  @Test
  void theOtherTarballHasOnlyTheAgentForBothArchitectures() throws Exception {
    assertThat(
            Checkout.isolated("tar", "-tvf", blobs + "/" + NAME + "-no-runtime.tar.gz").succeeded())
        .contains(
            "bin/lustre-guard\n",
            NAME + "/install\n",
            "systemd/lustre-guard.service\n",
            "LICENSE",
            "linux-aarch64/",
            "linux-x86-64/")
        .doesNotContain("/runtime/", "azure-", "-admin", "junit")
        .matches("(?s)([-d]r[w][-x]r-[-x]r-[-x] 0/0 [^\n]*\n)+");
  }

  @Test
  void hasTheManualTheExamplesAndTheLicences() {
    assertThat(
            List.of(
                "SECURITY.md",
                "docs/reference/mount.md",
                "examples/jobs/train.py",
                "licenses/Apache-2.0.txt",
                "runtime/legal/java.base/LICENSE"))
        .allSatisfy(file -> assertThat(unpacked.resolve(file)).isNotEmptyFile());
  }

  @Test
  void theManPageAndTheCompletionKnowTheCommands() throws Exception {
    Require.command("groff");
    assertThat(
            Checkout.isolated(
                    "groff",
                    "-man",
                    "-ww",
                    "-Tascii",
                    "-P-cbou",
                    unpacked + "/share/man/man8/lustre-guard.8")
                .succeeded())
        .contains("lustre-guard restore", "--grace-preempt auto|TIME", "--since TIME")
        .doesNotContain("warning:", "${");
    assertThat(
            Checkout.isolated(
                    "bash",
                    "-c",
                    """
                    . "$0"; COMP_WORDS=(lustre-guard report --si) COMP_CWORD=2 COMP_LINE=${COMP_WORDS[*]}
                    compopt() { :; }; _complete_lustre-guard; echo "${COMPREPLY[@]}"
                    """,
                    unpacked + "/share/bash-completion/completions/lustre-guard")
                .succeeded())
        .isEqualTo("--since\n");
  }

  @Test
  void refusesABuildOfAnotherVersionAndWritesNothing(@TempDir Path other) throws Exception {
    Checkout.copyProject(other);
    Files.writeString(other.resolve("project.ini"), "[project]\nversion = 99.0.0\n");
    Result result = Checkout.pack(other);
    assertThat(result.status()).isOne();
    assertThat(result.output()).contains("project.ini says 99.0.0");
    assertThat(other.resolve("blobs")).isEmptyDirectory();
  }

  @Test
  void refusesADirectoryThatIsNoJdk() throws Exception {
    Result result = Checkout.pack(project, "--jdk", "/usr");
    assertThat(result.status()).isOne();
    assertThat(result.output()).contains("no x86-64 JDK 17 or newer at /usr", "Temurin");
  }
}
