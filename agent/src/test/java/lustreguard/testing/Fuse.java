package lustreguard.testing;

import java.nio.file.Files;
import java.nio.file.Path;

/** Real FUSE daemons on a node: shares whose server can die, and what a user mounts. */
public final class Fuse {
  private static final String NO_CACHE = " -o attr_timeout=0,entry_timeout=0";

  private final Node node;

  /**
   * Gives the node what a real one has: the user's account, and a /dev/fuse that is open to all.
   */
  public Fuse(Node node) {
    Sandbox.requireRoot();
    Require.command("fusermount");
    Require.that(Files.exists(Path.of("/dev/fuse")), "/dev/fuse");
    this.node = node;
    node.box.sh(
        """
        cd $DIR
        mknod -m 666 fuse c 10 229
        mount -n --bind fuse /dev/fuse
        { cat /etc/passwd; echo researcher:x:20001:20001::/:/bin/sh; } >passwd
        mount -n --bind passwd /etc/passwd
        """);
  }

  /**
   * Root's share at $DIR/name. After {@link #hang} every call on it waits until its caller is
   * killed, as on a hard NFS mount.
   */
  public Program share(String name) {
    Require.command("bindfs");
    node.box.sh("mkdir -m 777 $DIR/%1$s-export; echo data >$DIR/%1$s-export/file".formatted(name));
    return serve(name, "", "bindfs -f $DIR/" + name + "-export $DIR/" + name + NO_CACHE);
  }

  public void hang(Program server) {
    server.signal("STOP");
    node.box.sh(
        "while grep -h ^State: /proc/%d/task/*/status | grep -qv stopped; do sleep 0.01; done"
            .formatted(server.pid()));
  }

  /**
   * The user's own view of a share. When that hangs, the daemon takes requests and never answers,
   * as sshfs does, and their callers cannot die before it has.
   */
  public Program relay(String share, String name) {
    return serve(
        name,
        Node.AS_USER,
        "bindfs -f --no-allow-other $DIR/%s $DIR/%s -o direct_io".formatted(share, name));
  }

  /** The user's mount of a SquashFS image, as Apptainer makes without setuid. */
  public Program image(String file, String name) {
    Require.command("squashfuse");
    return serve(name, Node.AS_USER, "squashfuse -f $DIR/" + file + " $DIR/" + name);
  }

  private Program serve(String name, String user, String command) {
    Program daemon =
        node.box.start("install -d -o 20001 $DIR/" + name + "; exec " + user + command);
    Await.until(
        () -> node.box.read("/proc/1/mountinfo").contains(" " + node.box.path(name) + " "),
        daemon::toString);
    return daemon;
  }
}
