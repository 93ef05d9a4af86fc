package lustreguard.restore;

import java.util.regex.Pattern;
import lustreguard.linux.IdMap;
import lustreguard.linux.Mount;
import lustreguard.linux.MountInfo;

/** Turns the options that mountinfo shows into those that make the same mount again. */
record MountOptions(IdMap users, IdMap groups) {
  private static final Pattern OWNER = Pattern.compile("(?<=,)([ug])id=([0-9]{1,10})(?=,|$)");

  String of(Mount mount) {
    String own = mount.superOptions().replaceFirst("^r[ow]", "");
    if (mount.isLustre()) {
      // Lustre 2.17 shows ",nolock" on every mount, and to pass that back would switch its
      // locking off. One that really has the option shows it first, with no comma before it.
      own = own.replaceAll(",nolock(?=,|$)", "").replaceFirst("^nolock", ",nolock");
    }
    // An owner is shown by the host's id, but in a user namespace must be given by the local one.
    own =
        OWNER
            .matcher(own)
            .replaceAll(
                id ->
                    id.group(1)
                        + "id="
                        + (id.group(1).equals("u") ? users : groups)
                            .inside(Long.parseLong(id.group(2))));
    return MountInfo.unescape(mount.options() + own);
  }
}
