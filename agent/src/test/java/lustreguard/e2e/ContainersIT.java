package lustreguard.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import lustreguard.testing.EndToEnd;
import lustreguard.testing.Fuse;
import lustreguard.testing.Hold;
import lustreguard.testing.Node;
import lustreguard.testing.Program;
import lustreguard.testing.Require;
import lustreguard.testing.Sandbox;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A path means something else in each namespace, and a container may hold Lustre from afar. */
@EndToEnd
class ContainersIT {
  @AutoClose final Node node = new Node();

  private void makeImage() {
    Require.command("mksquashfs");
    node.box.sh(
        "mkdir -p $DIR/tree/old; echo weights >$DIR/tree/model; mksquashfs $DIR/tree $DIR/lustre/app.sif -quiet -no-progress -processors 1");
  }

  @Test
  void aMountThatOnlyAContainerStillHasIsNotTakenForGone() {
    Program container = node.job(Hold.inContainer("exec 3>>$M/job/data; rest"));
    node.box.sh("umount -n $DIR/lustre");
    node.startAgent();
    String event = node.azure.publish("Preempt");
    node.agent().says("outcome ");
    node.azure.awaitPolls(10);
    node.box.start("kill -KILL " + container.pid());
    node.assertAcknowledged(event);
  }

  @Test
  void aContainerWithALocalDiskAtTheSamePathIsSpared() {
    Program container =
        node.bystander(
            Hold.inContainer(
                """
                umount -n $M; mount -n -t tmpfs nvme $M; mkdir $M/base $M/job $M/merged
                mount -n -t overlay layers -o lowerdir=$M/job:$M/base $M/merged
                cd $M/merged; exec 3>$M/job/data; rest"""));
    String table = "/proc/" + container.pid() + "/mountinfo";
    String before = node.box.read(table);
    Hold.OPEN_FILE.start(node);
    node.evict();
    assertThat(node.box.read(table)).contains(" nvme ").isEqualTo(before);
  }

  @Test
  void aContainerWhoseRootIsAnImageOnLustreIsAskedToEnd() {
    Sandbox.requireRoot();
    makeImage();
    node.bystander(Node.IDLE_USER);
    // Once the old root is gone, no mount of the container's names Lustre or the image.
    Program container =
        node.job(
            Hold.inContainer(
                """
                cd $DIR; mkdir image top root; mount -n -o loop,ro $M/app.sif image
                mount -n -t overlay root -o lowerdir=$DIR/top:$DIR/image root
                py 'os.chdir("root"); assert libc.pivot_root(b".", b"old") == 0
                os.chdir("/"); assert libc.umount2(b"/old", 2) == 0; os.setuid(20001); rest()'"""));
    node.evict();
    assertThat(container.status()).isEqualTo(Node.TERMINATED);
  }

  @Test
  void theDaemonThatServesAJobsCodeOutlastsItsCheckpoint() {
    Fuse fuse = new Fuse(node);
    makeImage();
    fuse.image("lustre/app.sif", "image");
    node.box.write(
        "job",
        """
        trap 'echo asked; until [ -e $DIR/go ]; do sleep 0.05; done; cat $DIR/image/model; exit' TERM
        cd $DIR/lustre/job; echo ready; (cd /; exec sleep 600) & wait
        """);
    Program job = node.job("exec " + Node.AS_USER + "bash $DIR/job");
    String event = node.beginSlowEviction();
    job.says("asked");
    node.assertNotAcknowledged();
    node.box.write("go", "");
    assertThat(job.succeeds().out()).endsWith("weights\n");
    node.assertAcknowledged(event);
  }

  @Test
  void aNamespaceThatIsPinnedFromAnotherOneLosesItsCopy() {
    // The kernel lets a namespace pin only a later one, and may number them per processor.
    node.bystander(
        "taskset -pc $(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status) $$\n"
            + Hold.inContainer("touch $DIR/pin; unshare --mount=$DIR/pin true; rest"));
    node.evict();
    assertThat(node.journal()).contains("outcome released").doesNotContain("SIGKILL");
  }
}
