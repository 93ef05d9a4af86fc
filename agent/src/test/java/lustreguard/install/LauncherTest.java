package lustreguard.install;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LauncherTest {
  @ParameterizedTest
  @CsvSource({"agent, lustre-guard", "admin, lustre-guard-admin"})
  void findsItsFilesAndJavaWhateverThePath(String module, String name, @TempDir Path root)
      throws Exception {
    FakeNode node = new FakeNode(root);
    Checkout.copy(Checkout.ROOT.resolve(module + "/src/main/dist"), node.path("/opt/a b"));
    node.link("/tmp/link", "/opt/a b/bin/" + name);
    for (String trap : new String[] {"readlink", "uname"}) {
      node.writeProgram("/odd/" + trap, "#!/bin/sh\nexit 1\n");
    }
    // An empty PATH means the current directory.
    node.writeProgram("/tmp/java", "#!/bin/sh\nexit 1\n");
    Result withoutJava = node.shell("cd /tmp; PATH= /bin/sh ./link");
    assertThat(withoutJava.status()).isOne();
    assertThat(withoutJava.output()).startsWith(name + ": no Java found");

    node.writeProgram("/usr/bin/java", "#!/bin/sh\necho \"$*\"\n");
    for (String path : new String[] {"PATH=", "unset PATH;", "PATH=/odd"}) {
      assertThat(node.shell("cd /tmp; " + path + " /bin/sh ./link check").succeeded())
          .contains("-cp /opt/a b/lib/*")
          .endsWith("Main check\n");
    }
  }
}
