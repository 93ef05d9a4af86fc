package lustreguard.linux;

import java.util.regex.Pattern;

/** The kinds of program that a SIGTERM must treat apart, known by their names. */
public enum ProgramKind {
  SHELL("sh|r?bash|d?ash|m?ksh|ksh93|zsh|t?csh|fish"),
  /** It kills its ranks when it is signalled. The kernel cuts a name to 15 characters. */
  LAUNCHER(
      "(srun|mpirun|mpiexec|orterun|orted|prterun|prted?|pmi_proxy|pbs_tmrsh|pbsdsh|qrsh)([.-].*)?"
          + "|hydra_.*"),
  /** It catches SIGTERM only to remove its unfinished output, and dies. */
  FILTER("p?gzip|pigz|xz|p?bzip2|lbzip2|p?zstd|lz4|lzip|sort|pv|mbuffer"),
  OTHER("");

  private final Pattern names;

  ProgramKind(String names) {
    this.names = Pattern.compile(names);
  }

  static ProgramKind of(String command) {
    for (ProgramKind kind : values()) {
      if (kind.names.matcher(command).matches()) {
        return kind;
      }
    }
    return OTHER;
  }
}
