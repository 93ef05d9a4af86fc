package lustreguard.testing;

/** The ways in which a job can keep a file system alive. Each may be used once on a node. */
public enum Hold {
  OPEN_FILE("exec 3>>$M/job/data; rest"),
  WORKING_DIRECTORY("cd $M/job; rest"),
  DELETED_FILE("exec 3>$M/job/gone; rm $M/job/gone; rest"),
  FILE_LOCK("exec 3<$M/job/data; flock 3; rest"),
  IGNORES_SIGTERM("trap '' TERM; exec 3<$M/job/data; rest"),
  SUSPENDED("exec 3<$M/job/data; echo ready; kill -STOP $$; exec sleep 600"),
  RUNNING_PROGRAM(
      "cp /bin/bash $M/job/solver; mkfifo $DIR/idle; exec $M/job/solver -c 'echo ready; read <>$DIR/idle'"),
  MAPPED_FILE(
      "py 'fd = os.open(M + \"/job/data\", os.O_RDWR); libc.mmap(None, ctypes.c_size_t(4096), 3, 1, fd, ctypes.c_long(0)); os.close(fd); rest()'"),
  PATH_DESCRIPTOR("py 'os.open(M, os.O_PATH); rest()'"),
  ROOT_DIRECTORY("py 'os.chroot(M); rest()'"),
  THREAD_OUTLIVES_MAIN(
      "py 'f = open(M + \"/job/data\"); threading.Thread(target=lambda: (time.sleep(0.1), rest())).start(); libc.pthread_exit(None)'"),
  THREAD_WITH_OWN_DIRECTORY(
      "py 'threading.Thread(target=lambda: (libc.unshare(0x200), os.chdir(M), rest())).start()'"),
  THREAD_WITH_OWN_DESCRIPTORS(
      "py 'threading.Thread(target=lambda: (libc.unshare(0x400), os.open(M, 0), rest())).start()'"),
  BIND_MOUNT("mkdir $DIR/apps; mount -n --bind $M/job $DIR/apps; exec 3<$DIR/apps/data; rest"),
  CONTAINER("export -f rest; exec unshare -m bash -c \"exec 3<$M/job/data; rest\""),
  CONTAINER_WITH_OWN_PIDS("export -f rest; exec unshare -mpf --mount-proc bash -c \"cd $M; rest\""),
  ROOTLESS_CONTAINER("export -f rest; exec unshare -Urm bash -c \"exec 3<$M/job/data; rest\""),
  OVERLAY(
      "mkdir $DIR/empty $DIR/merged; mount -n -t overlay overlay -o lowerdir=$M/job:$DIR/empty $DIR/merged; exec 3<$DIR/merged/data; rest"),
  IMAGE_ON_LOOP_DEVICE(
      "truncate -s 4M $M/app.img; mkfs.ext2 -q $M/app.img; mkdir $DIR/image; mount -n -o loop $M/app.img $DIR/image; cd $DIR/image; rest"),
  /** Its only reference is a descriptor queued on a socket, which /proc does not show. */
  HIDDEN_FROM_PROC(Hold.hidden("os.setuid(20001); "));

  public final String script;

  Hold(String script) {
    this.script = script;
  }

  public static String hidden(String then) {
    return "py 'a, b = socket.socketpair(); fd = os.open(M + \"/job/data\", 0); socket.send_fds(a, [b\"x\"], [fd]); os.close(fd); "
        + then
        + "rest()'";
  }

  /** The script, in a mount namespace of its own that the node's unmounts do not reach. */
  public static String inContainer(String script) {
    return "export -f rest py; export M; exec unshare -m bash -ec " + Sandbox.word(script);
  }

  /** A holder that outlives SIGTERM, and prints "asked" for each. */
  public static Program countingSigterms(Node node) {
    return node.job(
        "py 'signal.signal(15, lambda *_: os.write(1, b\" asked\")); f = open(M + \"/job/data\"); rest()'");
  }

  public boolean needsRoot() {
    return this == IMAGE_ON_LOOP_DEVICE || this == HIDDEN_FROM_PROC || this == ROOTLESS_CONTAINER;
  }

  public Program start(Node node) {
    if (needsRoot()) {
      Sandbox.requireRoot();
    }
    return node.job(script);
  }
}
