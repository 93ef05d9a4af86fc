#!/bin/bash
# Fetches the agent's tarball, and gives its installer the template's settings. It comes before the
# mount, so that no mount is ever unguarded.
files=$(PATH=/usr/bin:/bin readlink -f "$0") && files=${files%/*}/../files
# shellcheck source=../files/lib/common.sh
. "$files/lib/common.sh"
# shellcheck source=../files/lib/jetpack.sh
. "$files/lib/jetpack.sh"
# shellcheck source=../files/lib/mount-keys.sh
. "$files/lib/mount-keys.sh"
# shellcheck source=../files/lib/packages.sh
. "$files/lib/packages.sh"
# shellcheck source=../files/lib/java.sh
. "$files/lib/java.sh"
# shellcheck source=../files/lib/tarball.sh
. "$files/lib/tarball.sh"

version=$(<"$files/version")
work=$prefix/.download
unpacked=$work/agent

install_system_java() {
    identify_system
    local cure="Put Java 17 or newer in the image, and name it in amlfs.java_home unless it is under /usr/lib/jvm."
    [[ -n $manager ]] || die "the bundled Java does not run on $(system_name), and no other is installed." "$cure"
    say "installing $jre_package"
    refresh_packages
    if ! manage install "$jre_package" || ! find_system_java; then
        ! $was_unreachable || no_outbound_access "the distribution's repository, for $jre_package"
        die "could not install $jre_package." "$cure"
    fi
}

# Sets java_home, unless the bundled Java will do.
unpack_for_this_node() {
    if [[ -n $site_java ]]; then
        check_site_java amlfs.java_home "$site_java"
        java_home=$site_java
    else
        if [[ $(uname -m) == x86_64 ]]; then
            unpack linux-x64
            ! is_usable_java "$unpacked/runtime" || return 0
        fi
        say "the bundled Java does not run on this node, so the agent will use the distribution's"
        find_system_java || install_system_java
    fi
    unpack no-runtime
}

write_settings() {
    fetch_keys lustre_guard
    JAVA_HOME=$java_home pipe_keys "$unpacked/bin/lustre-guard" settings --from-json --lenient >"$work/settings" && return
    JAVA_HOME=$java_home version_of "$unpacked" &>/dev/null ||
        die "version $version of the agent does not start, so it was not installed." \
            "See its message above. $prefix must be on a file system that is not mounted noexec."
    die "the agent does not accept the lustre_guard.* keys, for the reasons above." \
        "Correct them in the cluster template, import the cluster again, and start the node again."
}

# Whether records on it would outlast both this VM and the release of Lustre, which may not be mounted yet.
is_share() {
    local real point
    real=$(timeout 30 realpath -e -- "$1/." 2>/dev/null) || return
    for point in "${points[@]}"; do
        [[ $real/ != "${point:-/lustre}"/* ]] || return
    done
    ! grep -qxF -e "mount = $1" -e "mount = $real" "$work/settings" &&
        timeout 30 findmnt -rno TARGET,FSTYPE,SOURCE -T "$real" | tail -n 1 |
        awk '$1 != "/" && $2 != "lustre" && $3 !~ /^lustre-guard-seal|@[a-z0-9]+:\// { found = 1 } END { exit !found }'
}

choose_report_dir() {
    local share
    ! grep -q '^report-dir = ' "$work/settings" || return 0
    fetch_keys amlfs
    # The next script names what is wrong with the keys. The agent is installed all the same.
    JAVA_HOME=$java_home read_mount_keys "$unpacked" 2>/dev/null || true
    for share in /shared /sched; do
        # shellcheck disable=SC2016
        if is_share $share && timeout 30 bash -c '[[ ! -L $1 ]] && mkdir -p "$1" && [[ -w $1 ]]' bash $share/lustre-guard; then
            echo "report-dir = $share/lustre-guard" >>"$work/settings"
            return
        fi
    done
    warn "neither /shared nor /sched is a share that root can write to, other than Lustre, so no eviction leaves a record." \
        "Set lustre_guard.report_dir to a directory, or to none."
}

refuse_unsupported_system
systemd_is_running || die "systemd is not running, and the agent is one of its services." "Use an image with systemd."
mkdir -p "$prefix/releases"
take_turn "$prefix/releases"
trap 'rm -rf "$work"' EXIT
rm -rf "$work"
mkdir -m 700 "$work"

site_java='' java_home=''
read_key site_java amlfs.java_home
unpack_for_this_node
write_settings
choose_report_dir
JAVA_HOME=$site_java "$unpacked/install" --config "$work/settings" || exit
