package lustreguard.trial;

import static lustreguard.trial.Expectation.DISCONNECTED;
import static lustreguard.trial.Expectation.NO_LOSS;
import static lustreguard.trial.Expectation.NO_STALL;
import static lustreguard.trial.Expectation.RELEASED;
import static lustreguard.trial.Expectation.REQUEUED;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/** What the trial tries. */
final class Scenarios {
  private static final Ending PREEMPT_AND_VISIT =
      Scenario.PREEMPT.thenCheck(
          """
          ls /lustre/. $D || true
          if touch /lustre/late || grep ' - lustre ' /proc/self/mountinfo; then exit 1; fi
          """);

  private static final List<Scenario> HOLDERS =
      List.of(
          new Scenario("writer", "A writer"),
          new Scenario("flock", "A flock").jobs("job flock $D/locked"),
          new Scenario("map", "A memory map, with the file closed").jobs("job map $D/mapped"),
          new Scenario("namespace", "A writer, and a copy of the mount in another namespace")
              .jobs(
                  """
                  job append $D/log
                  systemd-run --quiet --property=Type=notify --property=NotifyAccess=all \
                      unshare --mount sh -c 'systemd-notify --ready; exec sleep infinity'
                  """),
          new Scenario("loop", "A writer in an ext4 image on a loop device")
              .jobs(
                  """
                  mke2fs -q -t ext4 $D/image 8M
                  mkdir /image
                  mount -o loop $D/image /image
                  chmod 777 /image
                  job append /image/log image:log
                  """),
          new Scenario("two-mounts", "Two mounts, with a writer on each")
              .jobs(
                  """
                  mkdir /second
                  mount -t lustre -o noatime,flock %s /second
                  job append $D/log
                  job append ${D/lustre/second}/second-log
                  """
                      .formatted(Server.SOURCE)),
          new Scenario("failover-pair", "A writer, on a mount whose first MGS does not answer")
              .prelude(
                  (node, server) -> {
                    String pair = "10.9.0.3@tcp:" + Server.SOURCE;
                    node.run("umount /lustre");
                    node.mountWith(Map.of("mgs_ip", pair));
                    node.run("grep '^" + pair + " /lustre ' /proc/mounts");
                  }),
          new Scenario("two-file-systems", "A second file system, Scratch, and a writer on each")
              .prelude(Scenarios::addSecondFileSystem)
              // The other client looks for each name in the jobs' directory.
              .jobs("job append $D/log; job append /Scratch/job/log ../../Scratch/job/log"),
          new Scenario("jetpack", "A writer, and jetpack approves when its hook has succeeded")
              .prelude((node, server) -> node.letJetpackMonitor())
              .ending(Ending.preempt(300)),
          new Scenario("shutdown", "A writer, and an ordinary shutdown").ending(Ending.SHUTDOWN),
          new Scenario("reboot", "A reboot under a writer, then a writer and a Preempt")
              .prelude(
                  (node, server) -> {
                    node.run("job append $D/before-the-reboot");
                    node.reboot();
                  }),
          new Scenario("server-down", "A boot with the server down, then a writer once it is back")
              .prelude(
                  (node, server) -> {
                    node.run("umount /lustre");
                    server.stopAnswering();
                    node.reboot();
                    node.run(
                        """
                        systemctl is-active multi-user.target
                        systemctl is-active remote-fs.target
                        if touch /lustre/unmounted; then exit 1; fi
                        """);
                    server.answerAgain();
                    node.run("systemctl start lustre.mount");
                  }),
          new Scenario("automount", "An image whose automount is in use, visited after the release")
              .image(Image.AUTOMOUNT)
              .ending(PREEMPT_AND_VISIT),
          new Scenario("checkpoint", "A Slurm job that writes a checkpoint when it is warned")
              .prelude((node, server) -> node.run("start-slurm"))
              .jobs(
                  """
                  chmod 666 /dev/ttyS2
                  setpriv --reuid job --regid nogroup --clear-groups \
                      sbatch --quiet --chdir / /usr/local/lib/trial/checkpoint.sbatch $D/checkpoint
                  until [[ -e /tmp/computing ]]; do ((SECONDS < 120)); sleep 0.2; done
                  """)
              .expecting(NO_STALL, NO_LOSS, DISCONNECTED, RELEASED, REQUEUED));

  static final List<Group> GROUPS =
      List.of(
          new Group("holders", HOLDERS),
          new Group("short-notice", ShortNotice.ALL),
          new Group("job-data", JobData.ALL),
          new Group("costs", Costs.ALL));

  private Scenarios() {}

  private static void addSecondFileSystem(Node node, Server server)
      throws IOException, InterruptedException {
    server.guest.run("lustre-server add Scratch; mkdir -m 777 /Scratch/job");
    node.mountWith(
        Map.of(
            "second.mgs_ip",
            Machine.SERVER.address + "@tcp:/Scratch",
            "second.mount_point",
            "/Scratch"));
  }
}
