#!/bin/bash
# Installs or upgrades the agent. It comes before the mount, so that no mount is ever unguarded.
# Whatever fails, the agent that was running goes on running, with the settings that it had.
files=$(PATH=/usr/bin:/bin readlink -f "$0") && files=${files%/*}/../files
# shellcheck source=../files/lib/common.sh
. "$files/lib/common.sh"
# shellcheck source=../files/lib/jetpack.sh
. "$files/lib/jetpack.sh"
# shellcheck source=../files/lib/system.sh
. "$files/lib/system.sh"
# shellcheck source=../files/lib/java.sh
. "$files/lib/java.sh"
# shellcheck source=../files/lib/release.sh
. "$files/lib/release.sh"

version=$(<"$files/version")
prefix=/opt/lustre-guard
work=$prefix/.installing
config=/etc/lustre-guard.conf
units=(lustre-guard.service lustre-guard-shutdown.service)
switched=("$prefix/current" "$config" "${units[@]/#//etc/systemd/system/}")
switching=false

# The new release judges the settings, before anything is switched.
prepare_settings() {
    local keys json='{}'
    read_key keys lustre_guard
    if [[ -n $keys ]]; then
        json=$(retry 3 jetpack config lustre_guard --json) ||
            die "jetpack could not read the lustre_guard.* keys." "See $jetpack_home/logs/jetpack.log."
    fi
    printf '%s\n' "$json" | "$prefix/releases/$release/bin/lustre-guard" settings --from-json >"$work/settings" ||
        die "the agent does not accept the lustre_guard.* keys, for the reasons above." \
            "Correct them in the cluster template, import it again, and start the node again."
}

is_installed() {
    local unit
    for unit in "${units[@]}"; do
        same_content "$files/systemd/$unit" "/etc/systemd/system/$unit" || return
    done
    [[ $(readlink $prefix/current) == "releases/$release" ]] && same_content "$work/settings" $config
}

switch() {
    local path unit
    # Beside the originals, so that putting them back needs no free space.
    for path in "${switched[@]}"; do
        rm -f "$path.before"
        [[ ! -e $path ]] || cp -a "$path" "$path.before"
    done
    switching=true
    put $config 600 <"$work/settings"
    for unit in "${units[@]}"; do
        put "/etc/systemd/system/$unit" 644 <"$files/systemd/$unit"
    done
    ln -s "releases/$release" "$work/current"
    mv -fT "$work/current" $prefix/current
    systemctl daemon-reload
    if ! systemctl restart lustre-guard.service; then
        journalctl -u lustre-guard.service -n 20 --no-pager >&2 || true
        die "version $version of the agent did not start as a service." "See its journal above."
    fi
    switching=false
    remove_old_releases
}

switch_back() {
    local path
    [[ -e $prefix/current.before ]] || systemctl stop lustre-guard.service
    for path in "${switched[@]}"; do
        if [[ -e $path.before ]]; then mv -fT "$path.before" "$path"; else rm -f "$path"; fi
    done
    systemctl daemon-reload
    [[ -e $prefix/current ]] || return 0
    if systemctl restart lustre-guard.service; then
        warn "the previous agent is running again, with its settings"
    else
        warn "the previous agent does not start either, so this node is not protected"
    fi
}

# The one before stays: a hook that it started may still be running.
remove_old_releases() {
    local directory before
    before=$(readlink $prefix/current.before) || true
    for directory in "$prefix"/releases/*; do
        [[ ${directory##*/} == "$release" || $directory == "$prefix/$before" ]] || rm -rf "$directory"
    done
}

finish() {
    set +e
    trap - ERR
    if $switching; then switch_back; fi
    rm -rf "$work" "${switched[@]/%/.before}"
}

[[ -d /run/systemd/system ]] || die "systemd is not running, and the agent is one of its services." "Use an image with systemd."
mkdir -p $prefix/releases
# A converge and an administrator may both be here.
exec 9<$prefix
flock -w 900 9 || die "another installation of the agent has not ended in 15 minutes." "End it, and run this again."
trap finish EXIT
rm -rf $work
mkdir -m 700 $work

stage_release
prepare_settings
is_installed || switch
chmod 600 $config
put $prefix/uninstall 755 <"$files/uninstall.sh"
# sudo's PATH on Red Hat's systems leaves out /usr/local.
ln -sfT $prefix/current/bin/lustre-guard /usr/bin/lustre-guard
systemctl enable --quiet "${units[@]}"
systemctl start lustre-guard.service
# It is ordered after the network's mounts, which a converge during the boot must not wait for.
systemctl start --no-block lustre-guard-shutdown.service
say "version $version of the agent is running; follow it with 'journalctl -u lustre-guard -f'"
