package lustreguard.trial;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The guest that has the MGS, the MDT, both OSTs, and the other client. */
final class Server implements AutoCloseable {
  static final String SOURCE = Machine.SERVER.address + "@tcp:/lustrefs";
  static final String DIRECTORY = "/lustre/job";

  private static final String PEER = "/usr/local/lib/trial/peer.py";
  private static final int BOOTS = 3;
  private static final String NODE = Machine.NODE.address;

  final Guest guest;

  Server(Rig rig) throws IOException, InterruptedException {
    guest = new Guest(Machine.SERVER, rig, System.err::println);
  }

  /** With static ARP a dead node is silent, as it is in Azure. */
  void start() throws IOException, InterruptedException {
    for (int boots = 1; hangsAtStart(); boots++) {
      if (boots == BOOTS) {
        throw new Failure("the server hung at its start " + BOOTS + " times");
      }
      guest.send("sync -f /; echo b >/proc/sysrq-trigger");
    }
    guest.run(
        """
        ip neighbour add %s lladdr %s dev eth0
        mkdir -m 777 %3$s
        lfs setstripe --stripe-count 2 --stripe-size 64k %3$s
        """
            .formatted(NODE, Machine.NODE.mac, DIRECTORY));
  }

  /** A start takes about 15 s by the guest's clock. One that hangs leaves its state in the log. */
  private boolean hangsAtStart() throws IOException, InterruptedException {
    guest.awaitBoot();
    return guest
        .run(
            """
            timeout --signal=KILL 90 lustre-server start >/dev/console && exit
            (($? == 137))
            lctl get_param '*.*.*_server_uuid' &>/dev/console || true
            echo hung
            """)
        .endsWith("hung");
  }

  /** Its memory goes with it, so nothing on it can be read afterwards. */
  void stopSecondOst() throws IOException, InterruptedException {
    guest.run("umount /srv/OST1");
  }

  /** To the node the server is down: nothing comes back, not even a refusal. */
  void stopAnswering() throws IOException, InterruptedException {
    guest.run("ip route add blackhole " + NODE);
  }

  void answerAgain() throws IOException, InterruptedException {
    guest.run("ip route delete blackhole " + NODE);
  }

  /** The node's connections to the MDT and the OSTs, as the server sees them. */
  int exports() throws IOException, InterruptedException {
    return (int) guest.run("lustre-server exports " + NODE).lines().count();
  }

  /** Uses the dead node's files as the other client, and checks what they hold. */
  Aftermath inspect(Map<String, Long> written, List<String> inUse, Duration patience)
      throws IOException, InterruptedException {
    int exports = exports();
    String claims = written.entrySet().stream().map(Object::toString).collect(joining(" "));
    List<String> lines =
        guest
            .run(
                "python3 -S %s %s %s %d '%s' %s"
                    .formatted(
                        PEER,
                        DIRECTORY,
                        NODE,
                        patience.toSeconds(),
                        String.join(",", inUse),
                        claims),
                patience.plus(Guest.LIMIT))
            .lines()
            .toList();
    Duration stall = Duration.ofMillis(Math.round(1000 * Double.parseDouble(lines.get(0))));
    List<Aftermath.File> files =
        lines.stream()
            .skip(1)
            .map(line -> line.split(" ", 3))
            .map(
                file ->
                    new Aftermath.File(file[0], Long.parseLong(file[1]), Long.parseLong(file[2])))
            .toList();
    return new Aftermath(stall, files, exports);
  }

  @Override
  public void close() {
    guest.close();
  }
}
