package lustreguard.install;

import java.io.IOException;

/** Tarballs with the real installer around a fake agent and a fake Java, in a node's locker. */
final class FakeAgent {
  static final String NAME = "lustre-guard-" + Checkout.VERSION;
  static final String CONFIG = "/etc/lustre-guard.conf";
  static final String UNIT = "/etc/systemd/system/lustre-guard.service";

  /** The content of the tarball that has a runtime. */
  static final String UNPACKED = "/fake/locker/" + NAME;

  private final FakeNode node;

  FakeAgent(FakeNode node) throws IOException, InterruptedException {
    this.node = node;
    Checkout.copy(Checkout.ROOT.resolve("installer"), node.path("/fake/installer"));
    writeJava("/fake/jre", "17.0.15");
    writeJava("/fake/bundled", "25.0.3");
    upload("first");
  }

  void writeJava(String home, String version) throws IOException {
    node.writeProgram(
        home + "/bin/java", "#!/bin/sh\necho 'openjdk version \"" + version + "\"' >&2\n");
  }

  /** The build "corrupt" does not start, and "crashes" does not run as a service. */
  void upload(String build) throws IOException, InterruptedException {
    node.shell(
            """
            set -e
            build=%s name=%s files=%s../files
            rm -rf /fake/locker && mkdir -p /fake/locker/$name/{bin,lib/install,licenses,share/man/man8} && cd /fake/locker
            cp -R /fake/installer/{install,uninstall,systemd} $files/version $name/
            cp /fake/installer/lib/* $files/lib/{common,fstab,java}.sh $name/lib/install/
            cp /fake/bin/lustre-guard $name/bin/ && echo $build >$name/lib/build && touch $name/{LICENSE,share/man/man8/lustre-guard.8}
            tar -czf $name-no-runtime.tar.gz $name
            cp -R /fake/bundled $name/runtime
            tar -czf $name-linux-x64.tar.gz $name
            sha256sum *.gz >$name.sha256
            """
                .formatted(build, NAME, FakeNode.SCRIPTS))
        .succeeded();
  }

  /** The build that the service runs, and the settings that it read. */
  String running() throws IOException {
    return node.read("/fake/running").strip();
  }
}
