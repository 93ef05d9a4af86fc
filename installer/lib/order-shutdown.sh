#!/bin/bash
# Makes systemd leave the guarded mounts alone at shutdown until the agent has released them. A plain
# unmount fails on a busy mount, and succeeds without disconnecting while a container has a copy.
here=$(PATH=/usr/bin:/bin readlink -f "$0") && here=${here%/*}
# shellcheck source=../../specs/default/cluster-init/files/lib/common.sh
. "$here/common.sh"
# shellcheck source=../../specs/default/cluster-init/files/lib/fstab.sh
. "$here/fstab.sh"

# The agent is asked, since its settings are in several files.
settings=$("$prefix/current/bin/lustre-guard" settings --lenient) ||
    die "the agent does not accept its settings, for the reasons above." "Correct them."

# One value a line, with fstab's escapes.
values_of() {
    printf '%s\n' "$settings" | sed -En "/^$1 = ./"'{ s/^[^=]*= //; s/^"(.*)"$/\1/; s/""/"/g; s/\\/\\134/g; p }'
}

needed_points() {
    local path
    { cat /proc/self/mounts && { [[ ! -e /etc/fstab ]] || cat /etc/fstab; }; } |
        awk '!/^[ \t]*#/ && $3 == "lustre" { print $2 }'
    values_of mount
    # The record needs its share, wherever that is mounted. remote-fs.target leaves out one with "nofail".
    path=$(values_of report-dir)
    [[ $path != /* ]] || path=$(realpath -ms -- "$path")
    while [[ $path == /?* ]]; do
        printf '%s\n' "$path"
        path=${path%/*}
    done
}

points=$(needed_points)
{
    printf '%s\n' '# Written by lustre-guard.' '[Unit]'
    printf '%s\n' "$points" | while IFS= read -r point; do
        [[ -z $point ]] || printf 'After=%s\n' "$(mount_unit "$(unescape "$point")")"
    done | sort -u
} | put /etc/systemd/system/lustre-guard-shutdown.service.d/mounts.conf 644
if systemd_is_running; then systemctl daemon-reload; fi
