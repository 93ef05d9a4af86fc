package lustreguard.trial;

/** What the node has, and has done, before the spec's scripts run. */
record Image(String fstab, String commands) {
  static final Image BARE = new Image("", "");

  /** The line is as Microsoft's page on fstab has it. In use, the spec cannot stop it. */
  static final Image AUTOMOUNT =
      new Image(
          Server.SOURCE
              + " /lustre lustre defaults,noatime,flock,_netdev,x-systemd.automount,"
              + "x-systemd.requires=network.service 0 0\n",
          "ls $D");
}
