package lustreguard.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import lustreguard.testing.EndToEnd;
import lustreguard.testing.Fixtures;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import lustreguard.testing.Require;
import lustreguard.testing.Sandbox;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@EndToEnd
class SiteHooksIT {
  @AutoClose final Node node = new Node();

  @BeforeEach
  void hooksMustBeRootsOwn() {
    Sandbox.requireRoot();
  }

  private void hook(String name, String script) {
    node.box.write("hooks/" + name, "#!/bin/sh\n" + script + "\n");
  }

  @Test
  void theyGetTheEventAndTheirOutputGoesToTheJournal() {
    hook(
        "before/tell",
        "echo \"$LUSTRE_GUARD_EVENT_TYPE $LUSTRE_GUARD_EVENT_ID left=$LUSTRE_GUARD_SECONDS_LEFT\"; ls \"$LUSTRE_GUARD_MOUNTS\" >&2");
    hook("after/tell", "echo \"$LUSTRE_GUARD_OUTCOME\"");
    node.set("grace-preempt", "20s");
    String event = node.evict();
    assertThat(node.agent().says("hook after/tell says: released").err())
        .containsPattern("hook before/tell says: Preempt " + event + " left=[12][0-9]")
        .contains("hook before/tell says: job");
  }

  @Test
  void oneThatFailsHangsFloodsOrHoldsTheMountDoesNotHoldUpTheRelease() {
    hook("before/fails", "exit 3");
    hook("before/hangs", "trap '' TERM; sleep 600");
    hook("before/holds", "cd $LUSTRE_GUARD_MOUNTS; setsid sleep 600 & exec sleep 600");
    hook("before/floods", "exec yes");
    String event = node.beginSlowEviction();
    node.agent().says("before/fails exited 3").says("before/floods says more");
    node.endGrace();
    node.assertAcknowledged(event);
    node.agent().says("before/hangs was killed at its deadline");
  }

  @Test
  void oneThatAnybodyElseCouldHaveWrittenIsRefused() {
    List<String> names =
        List.of("before/owned", "before/writable", "before/linked", "after/in-open-directory");
    names.forEach(name -> hook(name, "touch $DIR/ran"));
    node.box.sh(
        "cd $DIR/hooks; chown 20001 before/owned; chmod g+w before/writable; chmod 777 after; mv before/linked after/.target; ln -s ../after/.target before/linked");
    node.evict();
    names.forEach(name -> node.agent().says("hook " + name + " is refused"));
    assertThat(node.box.exists("ran")).isFalse();
    node.command("check").says("is not owned by root");
  }

  @Test
  @Tag("system")
  void theExampleTellsAnApplicationToCheckpoint() {
    Require.command("pkill");
    node.box.write(
        "hooks/before/checkpoint", Fixtures.projectFile("examples/hooks/before/checkpoint"));
    Program job =
        node.job(
            "py 'libc.prctl(15, b\"solver\"); f = open(M + \"/job/data\"); signal.signal(15, signal.SIG_IGN)\n"
                + "signal.signal(signal.SIGUSR1, lambda *_: (open(M + \"/job/checkpoint\", \"w\"), os._exit(0))); rest()'");
    node.set("grace-preempt", "20s").evict();
    assertThat(job.status()).isZero();
  }
}
