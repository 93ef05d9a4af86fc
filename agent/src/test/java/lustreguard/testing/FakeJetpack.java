package lustreguard.testing;

/**
 * A jetpack that knows two keys, and notes every call in $DIR/jetpack/calls. It takes only the
 * forms of {@code log} in learn.microsoft.com/azure/cyclecloud/jetpack, and of {@code config} in
 * Azure/cyclecloud-slurm's scripts, where a missing key without a default is an error.
 */
public final class FakeJetpack {
  private FakeJetpack() {}

  public static void install(Node node, boolean monitoring) {
    node.box.write(
        "jetpack/bin/jetpack",
        """
        #!/bin/sh
        echo "$*" >>%s
        refuse() { echo "Error: $1" >&2; exit 2; }
        log_options() {
            while [ $# -gt 0 ]; do
                case "$1 $2" in
                    "--level info" | "--level warn" | "--level error") shift 2 ;;
                    "--priority low" | "--priority medium" | "--priority high") shift 2 ;;
                    *) refuse "bad option: $1 $2" ;;
                esac
            done
        }
        [ "$1" != config ] || [ $# -le 3 ] || refuse "too many arguments"
        case "$1 $2" in
            "config " | "config -"* | "log " | "log -"*) refuse "no key or message" ;;
            "config cyclecloud.monitor_scheduled_events") echo %s ;;
            "config cyclecloud.node.name") echo demo-hpc-7 ;;
            config*) [ $# = 3 ] || refuse "no such key: $2"; echo "$3" ;;
            "log "*) (shift 2; log_options "$@") || exit ;;
            *) refuse "no such command: $1" ;;
        esac
        """
            .formatted(node.box.path("jetpack/calls"), monitoring ? "True" : "False"));
    node.set("jetpack-home", node.box.path("jetpack"));
  }
}
