package lustreguard.install;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import lustreguard.testing.Require;
import lustreguard.testing.Sandbox;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The client's installation with the real apt, dpkg, dnf, rpm, gpg and curl, from a mirror. */
@Tag("system")
class RepositoryIT {
  private static final String INSTALL = "bash /fake/spec/scripts/30-install-client.sh";

  @TempDir Path directory;

  private Result run(String manager, String commands) throws Exception {
    Sandbox.requireRoot();
    List.of("apt-ftparchive", "createrepo_c", "curl", "dnf", "gpg", "rpmbuild")
        .forEach(Require::command);
    return Checkout.isolated(
        Checkout.RESOURCES + "/with-repository",
        manager,
        directory.toString(),
        commands,
        Sandbox.LAUNCHER.getParent().getParent().toString());
  }

  @ParameterizedTest
  @ValueSource(strings = {"apt", "dnf"})
  void installsTheNewestBuildThatFitsTheKernelAndCanBeInstalled(String manager) throws Exception {
    assertThat(run(manager, INSTALL + "; /usr/sbin/mount.lustre").succeeded())
        .containsPattern("could not install amlfs-lustre-client-2.15.8.40")
        .containsPattern("\n2.15.8-39-g2d32b59 for (5.15.0-1073-azure|4.18.0.553.16.1.el8.10)\n$");
  }

  @ParameterizedTest
  @ValueSource(strings = {"apt", "dnf"})
  void installsNothingThatAnotherKeySigned(String manager) throws Exception {
    assertThat(
            run(manager, "cp /fake/stranger.asc /fake/mirror/keys/microsoft.asc; " + INSTALL)
                .failed())
        .containsAnyOf("NO_PUBKEY", "GPG check FAILED");
  }
}
