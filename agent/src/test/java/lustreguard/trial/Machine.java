package lustreguard.trial;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The hardware of the two guests: software emulation, and no network but a cable between them,
 * which is a pair of Unix sockets.
 */
enum Machine {
  SERVER("server", "10.9.0.1", "52:54:00:00:00:01", 3072),
  NODE("node", "10.9.0.2", "52:54:00:00:00:02", 1536);

  private static final String QEMU =
      "qemu-system-x86_64 -accel tcg -cpu qemu64 -smp 1 -m %2$d -nodefaults -display none"
          + " -serial file:%1$s.log -serial stdio -serial file:/dev/stderr -monitor pipe:%1$s.monitor"
          + " -device virtio-rng-pci -device virtio-net-pci,netdev=cable,romfile=,mac=%3$s -netdev"
          + " dgram,id=cable,local.type=unix,local.path=%1$s.cable,remote.type=unix,remote.path=%4$s.cable";
  // Hardening only slows emulation: at random addresses, each program is translated anew.
  private static final String KERNEL_FLAGS =
      "console=ttyS0 quiet loglevel=5 mitigations=off norandmaps nokaslr init_on_alloc=0 lsm=capability"
          + " audit=0 tsc=reliable no_timer_check cryptomgr.notests systemd.show_status=no"
          + " systemd.default_timeout_start_sec=300 systemd.journald.forward_to_console=yes TRIAL_ADDRESS=";

  final String label;
  final String address;
  final String mac;
  private final int megabytes;

  Machine(String label, String address, String mac, int megabytes) {
    this.label = label;
    this.address = address;
    this.mac = mac;
    this.megabytes = megabytes;
  }

  Path disk(Path home) {
    return home.resolve(label + ".disk");
  }

  Path state(Path home) {
    return home.resolve(label + ".state");
  }

  /** Boots from the home's disk, or resumes from its state and then leaves both as they are. */
  List<String> command(Path kernel, Path home) {
    boolean resume = Files.exists(state(home));
    Machine other = this == NODE ? SERVER : NODE;
    List<String> command =
        new ArrayList<>(List.of(QEMU.formatted(label, megabytes, mac, other.label).split(" ", -1)));
    command.addAll(List.of("-kernel", kernel.toString(), "-initrd", disk(home) + ".initrd"));
    command.addAll(List.of("-append", KERNEL_FLAGS + address));
    String disk = disk(home).toString().replace(",", ",,");
    command.addAll(List.of("-drive", "if=virtio,format=raw,cache=unsafe,file=" + disk));
    if (resume) {
      command.addAll(List.of("-snapshot", "-incoming", "exec:cat \"$STATE\""));
    }
    return command;
  }
}
