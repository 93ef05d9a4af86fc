# shellcheck shell=bash
# A Java for the agent, where the bundled runtime will not do. The tarball's installer uses this file too.

# Generous, because a Java that is only slow on a crowded node would be taken for a broken one.
java_start_limit=300

is_usable_java() {
    local banner pattern='version "([0-9]+)'
    banner=$(timeout "$java_start_limit" "$1/bin/java" -version 2>&1) && [[ $banner =~ $pattern ]] && ((BASH_REMATCH[1] >= 17))
}

# version_of DIRECTORY: fails if the agent there does not start.
version_of() {
    timeout "$java_start_limit" "$1/bin/lustre-guard" --version
}

# check_site_java WHERE_IT_WAS_NAMED DIRECTORY. The agent runs this Java as root, and must be able to
# while the network's file systems go away.
check_site_java() {
    local exposed cure="Make it the directory of a Java 17 or newer on the node's own disk, or empty."
    [[ $2 == /* && -x $2/bin/java ]] || die "$1 is ${2@Q}, which is not an absolute path with bin/java under it." "$cure"
    case $(findmnt -no FSTYPE -T "$2/bin/java" | tail -n 1) in
        lustre | nfs* | cifs | fuse*) die "$1 is ${2@Q}, which is on a network file system." "$cure" ;;
    esac
    exposed=$(find -L "$2" ! -type l \( ! -uid 0 -o -perm /022 \) -print -quit 2>/dev/null) || true
    [[ -z $exposed ]] ||
        die "others than root can change ${exposed@Q}, which the agent would run as root." \
            "Give $1 to root (chown -R root; chmod -R go-w), or leave it empty."
    is_usable_java "$2" || die "$1 is ${2@Q}, which does not run or is older than Java 17." "$cure"
}

# Sets java_home. On Red Hat's systems only the jre-* links outlast an update of the package, so they come first.
find_system_java() {
    for java_home in /usr/lib/jvm/jre-[0-9][0-9] /usr/lib/jvm/* /usr/lib64/jvm/jre-[0-9][0-9]; do
        [[ -x $java_home/bin/java ]] && is_usable_java "$java_home" && return
    done
    return 1
}
