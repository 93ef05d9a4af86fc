package lustreguard.trial;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The hardware of the two guests: software emulation, and no network but a cable between them,
 * which is a pair of Unix sockets. While a guest computes, its clock counts one nanosecond for each
 * instruction, so that neither emulation nor a busy host uses up a notice or passes for a stall.
 */
enum Machine {
  SERVER("server", "10.9.0.1", "52:54:00:00:00:01", 3072),
  NODE("node", "10.9.0.2", "52:54:00:00:00:02", 1536);

  private static final String QEMU =
      "qemu-system-x86_64 -accel tcg -icount shift=0 -cpu qemu64 -smp 1 -m %2$d -nodefaults -display none"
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

  /** Boots from the home's disk, or resumes from its state. */
  List<String> command(Rig rig) {
    Machine other = this == NODE ? SERVER : NODE;
    List<String> command =
        new ArrayList<>(List.of(QEMU.formatted(label, megabytes, mac, other.label).split(" ", -1)));
    Path disk = disk(rig.home());
    command.addAll(List.of("-kernel", rig.kernel().toString(), "-initrd", disk + ".initrd"));
    command.addAll(List.of("-append", KERNEL_FLAGS + address));
    command.addAll(drive(disk, rig.lasting() ? "snapshot=off" : "snapshot=on"));
    command.addAll(drive(rig.parcel(), "readonly=on"));
    if (this == NODE) {
      command.addAll(drive(rig.reports(), "snapshot=off"));
    }
    if (Files.exists(state(rig.home()))) {
      command.addAll(List.of("-incoming", "exec:cat \"$STATE\""));
    }
    return command;
  }

  private static List<String> drive(Path file, String option) {
    String path = file.toString().replace(",", ",,");
    return List.of("-drive", "if=virtio,format=raw,cache=unsafe," + option + ",file=" + path);
  }
}
