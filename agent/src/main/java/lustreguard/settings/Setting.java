package lustreguard.settings;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import lustreguard.text.Text;

/** Each is a flag, a line of the settings file and a template key. */
public enum Setting {
  MOUNT(
      Kind.MOUNT_POINTS, "", "Guard this mount point, of any type, instead of every Lustre mount."),
  IGNORE_MOUNT(Kind.MOUNT_POINTS, "", "Leave this mount point alone."),
  ENDPOINT(Kind.ENDPOINT, "", "Scheme, host and port of a stand-in for Azure's metadata service."),
  VM_NAME(Kind.NAME, "", "This VM's name in events, if not the instance's own."),
  POLL_INTERVAL(Kind.DURATION, "1s", "The time between polls."),
  GRACE_PREEMPT(
      Kind.GRACE,
      Kind.AUTO,
      "The time from SIGTERM to SIGKILL on a Preempt. auto is 3s, and the notice for what is saving."),
  GRACE(
      Kind.GRACE,
      Kind.AUTO,
      "The time from SIGTERM to SIGKILL otherwise. auto is 20s, and on an event longer for a save that goes on writing."),
  GRACE_CHECKPOINT(
      Kind.GRACE_OR_NONE,
      Kind.AUTO,
      "The time that a job which asked for a warning has first. auto is 10s, and longer for one that is saving."),
  REQUEUE(Kind.SWITCH, "true", "Have the scheduler requeue the node's jobs."),
  PTRACE(Kind.SWITCH, "true", "Pause the scheduler's daemons with ptrace while their jobs save."),
  SHIELD(Kind.SHIELD, "auto", "Keep a sudden death cheap: auto (on Spot), on or off."),
  FLUSH_INTERVAL(Kind.FLUSH_INTERVAL, "2s", "How often the shield writes out what is unwritten."),
  LOCK_AGE(Kind.LOCK_AGE, "", "Have the shield give back locks that are unused for this long."),
  MAX_UNWRITTEN(Kind.MAX_UNWRITTEN, "3s", "How far jobs may write ahead of the servers."),
  MAX_CACHED(Kind.MAX_CACHED, "16GiB", "The most that the shield leaves cached from one OST."),
  ABANDON_UNWRITTEN(Kind.SWITCH, "true", "Give up what cannot be written before the deadline."),
  ACKNOWLEDGE(Kind.SWITCH, "true", "Let Azure go ahead once the release is proved."),
  DRY_RUN(Kind.SWITCH, "false", "Say what would be done, and change nothing."),
  SCHEDULER(Kind.SCHEDULER, "auto", "auto, slurm, openpbs, gridengine or none."),
  NODE_NAME(Kind.NAME, "", "This node's name in the scheduler, if not jetpack's or the host's."),
  SPARE_USER(Kind.USERS, "", "Never sweep this user's processes, nor the scheduler's and munge's."),
  STATE_DIR(Kind.PATH, "/run/lustre-guard", "Where progress is kept."),
  JETPACK_HOME(Kind.PATH, "/opt/cycle/jetpack", "Where jetpack is installed."),
  HOOKS_DIR(Kind.PATH, "/etc/lustre-guard.d", "Holds the site's before/ and after/ hooks."),
  REPORT_DIR(Kind.PATH_OR_NONE, "", "Write each event's record to this directory."),
  WEBHOOK(Kind.SECRET_URL, "", "Post each event's record to this URL."),
  WEBHOOK_FORMAT(Kind.WEBHOOK_FORMAT, "record", "record, slack or teams."),
  WEBHOOK_ON(Kind.WEBHOOK_ON, "all", "Post all records, or only those of trouble."),
  METRICS_FILE(Kind.PATH, "", "Keep metrics for node_exporter in this file.");

  final Kind kind;
  final String fallback;
  final String help;

  Setting(Kind kind, String fallback, String help) {
    this.kind = kind;
    this.fallback = fallback;
    this.help = help;
  }

  /** Whether it only says where news of a release goes, so that a node is guarded without it. */
  boolean isOutput() {
    return switch (this) {
      case REPORT_DIR, WEBHOOK, WEBHOOK_FORMAT, WEBHOOK_ON, METRICS_FILE -> true;
      default -> false;
    };
  }

  /** As in the settings file: "grace-preempt". */
  public String key() {
    return Text.label(this);
  }

  public static List<String> keys() {
    return Arrays.stream(values()).map(Setting::key).toList();
  }

  /** In any letter case, with _ or a space for -, and with or without a template's prefix. */
  public static Optional<Setting> named(String spelling) {
    String key = plain(spelling);
    return Arrays.stream(values()).filter(setting -> setting.key().equals(key)).findFirst();
  }

  static String unknown(String spelling) {
    return "unknown setting "
        + Text.quote(Text.shorten(spelling, 60))
        + "; did you mean "
        + Text.nearest(plain(spelling).replaceFirst("-?url$", ""), keys()).orElseThrow()
        + "?";
  }

  private static String plain(String spelling) {
    return spelling
        .toLowerCase(Locale.ROOT)
        .replaceAll("[_ ]", "-")
        .replaceFirst("^(--|lustre-guard\\.)", "");
  }
}
