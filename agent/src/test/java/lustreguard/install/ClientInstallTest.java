package lustreguard.install;

import static lustreguard.install.Distribution.ALMA_10;
import static lustreguard.install.Distribution.ALMA_8;
import static lustreguard.install.Distribution.AZURE_LINUX_3;
import static lustreguard.install.Distribution.UBUNTU_22;
import static lustreguard.install.Distribution.UBUNTU_24;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every supported system and every fallback, among fake package managers. */
@Tag("system")
class ClientInstallTest {
  private static final String OLDEST = "2.15.7-33-g79ddf99";
  // As text it would sort last.
  private static final String OLDER = "2.15.8-9-gdf4872c";
  private static final String NEWEST = "2.15.8-39-g2d32b59";
  private static final String FOR_ANOTHER_KERNEL = "2.17.0-28-gc7c975e";

  @Retention(RetentionPolicy.RUNTIME)
  @ParameterizedTest
  @EnumSource(names = {"UBUNTU_22", "ALMA_8", "AZURE_LINUX_3"})
  private @interface OnEachManager {}

  private FakeNode node;

  @BeforeEach
  void makeNode(@TempDir Path root) throws Exception {
    node = new FakeNode(root);
    node.installMountKeysCommand();
    node.set("amlfs.mgs_ip", "10.0.0.4");
  }

  private void given(Distribution system) throws IOException {
    node.become(system);
    offer(
        system.prebuiltOffer(OLDER, system.packagedKernel),
        system.prebuiltOffer(NEWEST, system.packagedKernel),
        system.prebuiltOffer(NEWEST, system.packagedKernel + "9"),
        system.prebuiltOffer(OLDEST, system.packagedKernel),
        system.prebuiltOffer(FOR_ANOTHER_KERNEL, system.packagedKernel + "9"),
        system.dkmsOffer(NEWEST),
        system.headersOffer());
  }

  private void offer(String... packages) throws IOException {
    node.write("/fake/offers", String.join("\n", packages) + "\n");
  }

  private Result install() throws Exception {
    return node.run("30-install-client.sh");
  }

  @ParameterizedTest
  @EnumSource
  void installsTheNewestBuildForTheRunningKernelOnce(Distribution system) throws Exception {
    given(system);
    install().succeeded();
    assertThat(node.read(system.sourceFile()))
        .contains("https://packages.microsoft.com" + system.repositoryPath())
        .containsPattern("signed-by=/usr/share/keyrings/|gpgcheck=1\ngpgkey=file:///etc/pki/");

    node.write("/fake/calls", "");
    assertThat(install().succeeded()).contains("has a Lustre client");
    assertThat(node.calls(system.manager)).isEmpty();
    assertThat(node.installed()).containsExactly(system.prebuilt(NEWEST));
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "AZURE_LINUX_3")
  void buildsWithDkmsWhenNothingFitsTheKernel(Distribution system) throws Exception {
    node.become(system);
    offer(
        system.prebuiltOffer(NEWEST, "3.10.0"),
        system.dkmsOffer(OLDER),
        system.dkmsOffer(NEWEST),
        system.headersOffer());
    install().succeeded();
    assertThat(node.installed()).containsExactly(system.headers(), system.dkms(NEWEST));
  }

  @Test
  void spellsThePackagesAsMicrosoftDoes() throws Exception {
    node.become(ALMA_8);
    offer("amlfs-lustre-client-2.15.8_39_g2d32b59 4.18.0.553.16.1.el8.10-1");
    install().succeeded();
    assertThat(node.calls("dnf"))
        .last()
        .isEqualTo(
            "dnf -y --disableexcludes=main install"
                + " amlfs-lustre-client-2.15.8_39_g2d32b59-4.18.0.553.16.1.el8.10-1");
  }

  @ParameterizedTest
  @CsvSource({
    "UBUNTU_22, 2.15.7_33_g79ddf99", "UBUNTU_22, 2.15.7-33-g79ddf99", "UBUNTU_22, 2.15.7",
    "ALMA_8, 2.15.7_33_g79ddf99", "ALMA_8, AMLFS-Lustre-Client-2.15.7-33-g79ddf99",
        "AZURE_LINUX_3, 2.15.7-33-g79ddf99"
  })
  void takesAPinnedVersionInEitherSpelling(Distribution system, String pin) throws Exception {
    given(system);
    node.set("amlfs.client_ver", pin);
    install().succeeded();
    assertThat(node.installed()).containsExactly(system.prebuilt(OLDEST));
  }

  @OnEachManager
  void listsTheChoicesWhenThePinnedVersionIsNotThere(Distribution system) throws Exception {
    given(system);
    node.set("amlfs.client_ver", FOR_ANOTHER_KERNEL);
    assertThat(install().failed()).contains("choose from: " + NEWEST + " " + OLDER + " " + OLDEST);
    assertThat(node.installed()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.15.1_29_gbae0abe", "None", "", "latest"})
  void takesTheNewestForNoVersionOrTheOldProjectsDefault(String pin) throws Exception {
    given(UBUNTU_22);
    node.set("amlfs.client_ver", pin);
    install().succeeded();
    assertThat(node.installed()).containsExactly(UBUNTU_22.prebuilt(NEWEST));
  }

  @OnEachManager
  void fallsBackToTheNextBuild(Distribution system) throws Exception {
    given(system);
    node.write("/fake/broken", system.prebuilt(NEWEST));
    install().succeeded();
    assertThat(node.installed()).containsExactly(system.prebuilt(OLDER));
    assertThat(node.calls("sleep")).isEmpty();
  }

  @Test
  void azureLinuxIsToldAtOnceThatItHasNoDkms() throws Exception {
    node.become(AZURE_LINUX_3);
    offer(AZURE_LINUX_3.prebuiltOffer(NEWEST, "6.6.1"), AZURE_LINUX_3.dkmsOffer(NEWEST));

    assertThat(install().failed()).contains("Azure Linux 3 has no DKMS route");
    assertThat(node.calls("tdnf")).noneMatch(call -> call.contains(" install "));
  }

  @Test
  void installsTheClientAloneForASiteThatMountsByOtherMeans() throws Exception {
    given(UBUNTU_22);
    node.set("amlfs.mgs_ip", "");
    node.set("amlfs.install_client", "True");
    install().succeeded();

    assertThat(node.installed()).containsExactly(UBUNTU_22.prebuilt(NEWEST));
  }

  @OnEachManager
  void triesNoOtherPackageWithoutANetwork(Distribution system) throws Exception {
    given(system);
    node.write("/fake/faults", "install network\n".repeat(20));

    assertThat(install().failed()).contains("no outbound access", "NAT gateway");
    assertThat(node.calls("sleep")).hasSize(3);
  }

  @Test
  void aMirrorThatAnswersIsNotBlamedOnTheNetwork() throws Exception {
    given(UBUNTU_22);
    node.write("/fake/no-key", "");

    assertThat(install().failed()).contains("404", "signing key").doesNotContain("outbound");
  }

  @ParameterizedTest
  @EnumSource(names = {"UBUNTU_22", "ALMA_8"})
  void fallsBackToDkmsWithTheImagesHeaders(Distribution system) throws Exception {
    given(system);
    node.set("amlfs.client_ver", NEWEST);
    node.write("/fake/broken", system.prebuilt(NEWEST));
    node.write("/usr/lib/modules/" + system.kernel + "/build/Makefile", "");
    install().succeeded();
    assertThat(node.installed()).containsExactly(system.dkms(NEWEST));
  }

  @OnEachManager
  void outlastsLocksAndABadNetwork(Distribution system) throws Exception {
    given(system);
    node.write(
        "/fake/faults",
        "update network\nmakecache network\n" + "install lock\n".repeat(8) + "install network\n");
    assertThat(install().succeeded()).containsOnlyOnce("holds " + system.manager + "'s lock");
    assertThat(node.installed()).containsExactly(system.prebuilt(NEWEST));
  }

  @OnEachManager
  void givesUpOnARepositoryThatNeverAnswers(Distribution system) throws Exception {
    given(system);
    node.write("/fake/faults", "update network\nmakecache network\n".repeat(20));
    assertThat(install().failed()).contains(system.repositoryPath(), "NAT gateway", "amlfs.mirror");
    assertThat(node.calls("sleep")).hasSize(3);
  }

  @OnEachManager
  void addsNoRepositoryWithoutItsKey(Distribution system) throws Exception {
    given(system);
    node.write("/fake/offline", "");
    assertThat(install().failed()).contains("signing key", "NAT gateway", "amlfs.mirror");
    assertThat(node.has(system.sourceFile())).isFalse();
  }

  @OnEachManager
  void usesOnlyTheMirror(Distribution system) throws Exception {
    given(system);
    node.write(system.sourceFile(), "https://packages.microsoft.com" + system.repositoryPath());
    node.set("amlfs.mirror", "https://mirror.example:8443/ms/");
    install().succeeded();
    assertThat(node.read(system.sourceFile()) + node.read("/fake/calls"))
        .contains("https://mirror.example:8443/ms" + system.repositoryPath())
        .contains("https://mirror.example:8443/ms/keys/microsoft.asc")
        .doesNotContain("packages.microsoft.com");
  }

  @Test
  void reusesTheImagesSourceWhateverItsFile() throws Exception {
    given(UBUNTU_22);
    node.write(
        "/etc/apt/sources.list.d/site.sources",
        "URIs: https://packages.microsoft.com/repos/amlfs-jammy/\nSigned-By: /site.gpg\n");
    install().succeeded();
    assertThat(node.has(UBUNTU_22.sourceFile())).isFalse();
    assertThat(node.calls("curl")).isEmpty();
  }

  @Test
  void keepsTheImagesOwnMirror() throws Exception {
    given(ALMA_8);
    String own = "[amlfs]\nbaseurl=https://site.example/amlfs-el8\n";
    node.write(ALMA_8.sourceFile(), own);
    install().succeeded();
    assertThat(node.read(ALMA_8.sourceFile())).isEqualTo(own);
  }

  @Test
  void trustsBothOfMicrosoftsKeysOnEl10() throws Exception {
    given(ALMA_10);
    install().succeeded();
    assertThat(node.read(ALMA_10.sourceFile())).contains("microsoft.asc", "microsoft-2025.asc");
  }

  @Test
  void installsOnArm64UnderUbuntu24() throws Exception {
    given(UBUNTU_24);
    node.write("/fake/machine", "aarch64\n");
    install().succeeded();
    assertThat(node.read(UBUNTU_24.sourceFile())).contains("[arch=arm64 ");
  }

  @ParameterizedTest
  @CsvSource({
    "sles, 15.5, x86_64", "centos, 7, x86_64", "ubuntu, 18.04, x86_64",
    "debian, 12, x86_64", "ubuntu, 22.04, aarch64", "almalinux, 9.5, aarch64"
  })
  void refusesOtherSystems(String id, String release, String machine) throws Exception {
    node.write("/etc/os-release", "ID=" + id + "\nVERSION_ID=\"" + release + "\"\n");
    node.write("/fake/machine", machine + "\n");
    assertThat(install().failed())
        .contains("no Managed Lustre client for " + id + " " + release + " on " + machine);
  }

  @Test
  void acceptsAnySystemThatHasAClient() throws Exception {
    node.write("/etc/os-release", "ID=sles\nVERSION_ID=15.5\n");
    node.link("/usr/bin/mount.lustre", "/fake/bin/mount.lustre");
    node.write("/fake/module", "");
    assertThat(install().succeeded()).contains("has a Lustre client");
  }

  @Test
  void installsWhenTheImagesClientIsForAnotherKernel() throws Exception {
    given(UBUNTU_22);
    node.link("/usr/bin/mount.lustre", "/fake/bin/mount.lustre");
    install().succeeded();
    assertThat(node.installed()).containsExactly(UBUNTU_22.prebuilt(NEWEST));
  }

  @Test
  void namesSecureBootWhenTheBuiltModuleIsRefused() throws Exception {
    node.become(ALMA_8);
    offer(ALMA_8.dkmsOffer(NEWEST), ALMA_8.headersOffer());
    node.write("/fake/secure-boot", "");
    assertThat(install().failed()).contains("Key was rejected", "Secure Boot");
  }

  @Test
  void doesNothingWithoutAnAddress() throws Exception {
    given(UBUNTU_22);
    node.set("amlfs.mgs_ip", "None");
    assertThat(install().succeeded()).contains("no Lustre client is installed");
    assertThat(node.calls("")).allMatch(call -> call.startsWith("jetpack config amlfs "));
  }

  @Test
  void doesNotTakeABrokenJetpackForAMissingAddress() throws Exception {
    node.write("/fake/jetpack-is-broken", "");
    assertThat(install().failed()).contains("jetpack could not read amlfs");
  }

  @ParameterizedTest
  @CsvSource({
    "amlfs.client_ver, 2.15.8 --allow-unauthenticated",
    "amlfs.client_ver, *",
    "amlfs.mirror, http://mirror.example",
    "amlfs.mirror, https://mirror.example trusted=yes",
    "amlfs.mirror, https://user:hunter2@mirror.example"
  })
  void refusesABadValueBeforeChangingAnything(String key, String value) throws Exception {
    given(UBUNTU_22);
    node.set(key, value);
    assertThat(install().failed()).contains(key).doesNotContain("hunter2");
    assertThat(node.calls("apt")).isEmpty();
    assertThat(node.has("/etc/apt")).isFalse();
  }
}
