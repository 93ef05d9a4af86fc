#!/bin/bash
# Fetches the agent's tarball, and gives its installer the template's settings. It comes before the
# mount, so that no mount is ever unguarded.
files=$(PATH=/usr/bin:/bin readlink -f "$0") && files=${files%/*}/../files
# shellcheck source=../files/lib/common.sh
. "$files/lib/common.sh"
# shellcheck source=../files/lib/jetpack.sh
. "$files/lib/jetpack.sh"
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

# With --json, jetpack may print the whole tree, passwords and all. It goes only through a pipe to the
# agent: a here-string is a file, and a trace is a log.
write_settings() {
    local - keys json='{}'
    set +x
    read_key keys lustre_guard
    if [[ -n $keys ]]; then
        json=$(retry 3 jetpack config lustre_guard --json) ||
            die "jetpack could not read the lustre_guard.* keys." "See $jetpack_home/logs/jetpack.log."
    fi
    printf '%s\n' "$json" | JAVA_HOME=$java_home "$unpacked/bin/lustre-guard" settings --from-json >"$work/settings" &&
        return
    JAVA_HOME=$java_home version_of "$unpacked" &>/dev/null ||
        die "version $version of the agent does not start, so it was not installed." \
            "See its message above. $prefix must be on a file system that is not mounted noexec."
    die "the agent does not accept the lustre_guard.* keys, for the reasons above." \
        "Correct them in the cluster template, import the cluster again, and start the node again."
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
JAVA_HOME=$site_java "$unpacked/install" --config "$work/settings" || exit
