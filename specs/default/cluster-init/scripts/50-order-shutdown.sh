#!/bin/bash
# Makes systemd leave the guarded mounts alone at shutdown until the agent has released them. A plain
# unmount fails on a busy mount, and succeeds without disconnecting while a container has a copy.
files=$(PATH=/usr/bin:/bin readlink -f "$0") && files=${files%/*}/../files
# shellcheck source=../files/lib/common.sh
. "$files/lib/common.sh"

# One mount point a line, with fstab's escapes.
guarded_points() {
    awk '!/^[ \t]*#/ && $3 == "lustre" { print $2 }' /proc/self/mounts /etc/fstab
    sed -En '/^mount = /{ s///; s/^"(.*)"$/\1/; s/""/"/g; s/\\/\\134/g; p }' /etc/lustre-guard.conf
}

[[ -e /etc/fstab ]] || touch /etc/fstab
{
    printf '%s\n' '# Written by lustre-guard.' '[Unit]'
    guarded_points | while IFS= read -r point; do
        printf 'After=%s\n' "$(systemd-escape --path --suffix=mount -- "$(printf %b "${point//\\/\\0}")")"
    done | sort -u
} | put /etc/systemd/system/lustre-guard-shutdown.service.d/mounts.conf 644
systemctl daemon-reload
