package lustreguard.trial;

/** Lines of Bash that several scenarios begin with. */
final class Commands {
  // Lustre's default stripe size, and no checksums. Each spares the emulator much of its work.
  static final String CHEAP_BULK =
      "lfs setstripe -c 2 -S 1M $D; lctl set_param -n 'osc.*.checksums=0'\n";
  // On a link of 4 MiB/s this is a second's worth, as the default window is on one of 64 MiB/s.
  static final String SHORT_WINDOW =
      "lctl set_param -n 'osc.*.max_rpcs_in_flight=2' 'osc.*.max_pages_per_rpc=256'\n";
  static final String SMALL_FILES = "job small $D/small\n";

  private Commands() {}

  static String link(double mebibytesEachSecond) {
    return "link-rate " + Math.round(1024 * mebibytesEachSecond) + "\n";
  }
}
