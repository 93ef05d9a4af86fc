package lustreguard.admin.template;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import lustreguard.amlfs.AmlfsKeys;

/** The fields of the form's Lustre section, and the configuration key that each one feeds. */
enum FormField {
  ADDRESS(
      "mgs_ip",
      "amlfs.mgs_ip",
      "MGS address",
      "Where to mount Lustre from. Leave it empty to guard only the mounts made by other means.",
      ""),
  MOUNT_POINT(
      "client_path",
      "amlfs.mount_point",
      "Mount point",
      "The directory in which each node shows the file system.",
      AmlfsKeys.DEFAULT_POINT),
  CLIENT_VERSION(
      "amlfs_client_install",
      AmlfsKeys.CLIENT_VERSION,
      "Client version",
      "For images without a Lustre client. Leave it empty for the newest that fits the kernel.",
      "");

  /** cyclecloud-amlfs's default client, a build from 2023. */
  static final Pattern STALE_CLIENT = Pattern.compile("(?i)2\\.15\\.1[-_]29[-_]gbae0abe?");

  private final String parameter;
  private final String key;
  private final String label;
  private final String description;
  private final String preset;

  FormField(String parameter, String key, String label, String description, String preset) {
    this.parameter = parameter;
    this.key = key;
    this.label = label;
    this.description = description;
    this.preset = preset;
  }

  String parameter() {
    return parameter;
  }

  String key() {
    return key;
  }

  /** The entries of its {@code [parameter]} section. */
  List<String> entries() {
    List<String> entries = new ArrayList<>();
    entries.add("Label = " + label);
    entries.add("Description = \"" + description + "\"");
    entries.add("ParameterType = String");
    if (!preset.isEmpty()) {
      entries.add("DefaultValue = " + preset);
    }
    return entries;
  }
}
