package lustreguard.testing;

import java.nio.file.Path;

/**
 * The built launcher on a JVM that is set up for a life of seconds, which halves what each test
 * costs: it maps the classes of an eviction from an archive, and compiles only hot code.
 */
final class QuickStart {
  private static final Path HOME = Path.of("target/quick-start").toAbsolutePath();
  private static final Path LAUNCHER = HOME.resolve("lustre-guard");
  private static final String JAVA_HOME = System.getProperty("java.home");
  private static final String LATE_COMPILER =
      "-XX:Tier3InvocationThreshold=8000 -XX:Tier3MinInvocationThreshold=4000"
          + " -XX:Tier3CompileThreshold=80000";

  private static boolean ready;

  private QuickStart() {}

  static synchronized Path launcher() {
    if (!ready) {
      script(LAUNCHER, HOME, Sandbox.word(Sandbox.LAUNCHER));
      String classes = Sandbox.word(HOME.resolve("classes"));
      String archive = " -XX:SharedArchiveFile=" + Sandbox.word(HOME.resolve("classes.jsa"));
      try (Node node = new Node().use(LAUNCHER)) {
        java("-XX:DumpLoadedClassList=" + classes);
        Hold.IGNORES_SIGTERM.start(node);
        node.set("report-dir", node.box.path("reports")).evict();
        node.agent().signal("TERM");
        node.agent().status();
        java("-Xshare:dump -XX:SharedClassListFile=" + classes + archive);
        node.command("settings").succeeds();
      }
      java(LATE_COMPILER + archive);
      ready = true;
    }
    return LAUNCHER;
  }

  /** A wrapper, since a JVM that takes options from the environment says so in the journal. */
  private static void java(String options) {
    script(
        HOME.resolve("bin/java"), JAVA_HOME, Sandbox.word(JAVA_HOME + "/bin/java") + " " + options);
  }

  private static void script(Path file, Object javaHome, String command) {
    Sandbox.writeProgram(
        file,
        "#!/bin/sh\nJAVA_HOME=%s exec %s \"$@\"\n".formatted(Sandbox.word(javaHome), command));
  }
}
