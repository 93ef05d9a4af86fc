package lustreguard.testing;

/** Fills a node with mounts and namespaces, by system calls, since mount(8) takes too long. */
public final class Crowd {
  private Crowd() {}

  /** Binds of a local directory, like the automounted homes of a large site. */
  public static void homes(Node node, int count) {
    node.box.sh(
        "mkdir $DIR/export; mount -n -t tmpfs homes $DIR/export; mount -n --make-private $DIR/export");
    binds(node, "export", "home", count);
  }

  /** Binds $DIR/source to that many new directories under $DIR/parent. */
  public static void binds(Node node, String source, String parent, int count) {
    node.job(
            """
            py 'os.chdir(os.environ["DIR"])
            for i in range(%d):
                os.makedirs("%s/" + str(i))
                assert libc.mount(b"%s", ("%2$s/" + str(i)).encode(), None, 0x1000, None) == 0
            rest()'
            """
                .formatted(count, parent, source))
        .crash();
  }

  /**
   * Idle processes of root's, each with a copy of every mount, in a namespace that follows the
   * node's. The program ends if any of them does.
   */
  public static Program containers(Node node, int count) {
    return node.bystander(
        """
        py 'entered, entering = os.pipe()
        for _ in range(%d):
            if os.fork() == 0:
                assert libc.unshare(0x20000) == libc.mount(None, b"/", None, 0x84000, None) == 0
                os.write(entering, b"x")
                time.sleep(600)
            os.read(entered, 1)
        os.write(1, b"ready")
        os.wait()'
        """
            .formatted(count));
  }
}
