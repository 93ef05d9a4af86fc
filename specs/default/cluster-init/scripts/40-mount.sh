#!/bin/bash
# Mounts the Managed Lustre file system, now and at every boot.
files=$(PATH=/usr/bin:/bin readlink -f "$0") && files=${files%/*}/../files
# shellcheck source=../files/lib/common.sh
. "$files/lib/common.sh"
# shellcheck source=../files/lib/jetpack.sh
. "$files/lib/jetpack.sh"
# shellcheck source=../files/lib/fstab.sh
. "$files/lib/fstab.sh"
# shellcheck source=../files/lib/mount-keys.sh
. "$files/lib/mount-keys.sh"

units=/etc/systemd/system
bind_mark='# Written by lustre-guard: a second name for the mount in /etc/fstab.'

# Sets lines to fstab without this project's line and with the site's lines for the file system mended,
# listed and mended to the mount points of those, and own_point. Other lines are known by taken.
read_fstab() {
    local line what where type flags _
    while IFS= read -r line || [[ -n $line ]]; do
        read -r what where type flags _ <<<"${line%$'\r'}"
        if [[ $what == \#* || $where != /* ]]; then
            :
        elif [[ ,$flags, == *,$own_line,* ]]; then
            own_point=$(unescape "$where")
            continue
        elif [[ $type == lustre ]] && is_source "$what" "$source"; then
            listed+=("$(real_point "$(unescape "$where")")")
            if has_harmful_option "$flags"; then
                flags=$(options_for_fstab "$flags")
                line="$what $where $type $flags 0 0"
                mended+=("${listed[-1]}")
            fi
            [[ $flags != *"$boot_options"* ]] || wanted+=("${listed[-1]}")
        else
            taken[$(unescape "${where%/}")/]=$what
        fi
        lines+=("$line")
    done </etc/fstab
}

# Sets origin to where fstab mounts the file system. That is the mount point, unless the site's line has another.
choose_origin() {
    local candidate
    point=${point:-${own_point:+/lustre}}
    point=${point:-${listed[0]:-/lustre}}
    point=$(real_point "$point")
    origin=${listed[0]:-$point}
    for candidate in "${listed[@]}"; do
        [[ $candidate != "$point" ]] || { origin=$point && return; }
    done
    if [[ $origin == "$point" || $own_point == "$point" ]]; then
        origin=$point
        lines+=("$(escape "$source") $(escape "$point") lustre $(options_for_fstab "$options"),$own_line 0 0")
    fi
}

check_mount_point() {
    local mounted
    mounted=$(mounted_source "$1")
    [[ $mounted != lustre-guard-seal* ]] ||
        die "$1 is sealed, because the agent has released it." "If this VM is staying, run 'lustre-guard restore'."
    [[ -z ${taken[$1/]:-} ]] ||
        die "/etc/fstab already mounts ${taken[$1/]} on $1." "Remove that line, or choose another amlfs.mount_point."
    [[ -z $mounted ]] || is_source "$mounted" "$source" || [[ $mounted == autofs && " ${mended[*]} " == *" $1 "* ]] ||
        die "$1 already has $mounted mounted on it." "Unmount that, or choose another amlfs.mount_point."
}

write_fstab() {
    local fstab mended_point
    fstab=$(realpath /etc/fstab)
    for mended_point in "${mended[@]}"; do
        [[ -e /etc/fstab.before-lustre-guard ]] || cp -p "$fstab" /etc/fstab.before-lustre-guard
        say "mended the options of /etc/fstab's line for $mended_point; the old file is /etc/fstab.before-lustre-guard"
        # Stopping an automount detaches what it has mounted, so one in use stays until the next boot.
        [[ $(mounted_source "$mended_point") != autofs ]] || systemctl stop -- "$(mount_unit "$mended_point" automount)"
    done
    printf '%s\n' "${lines[@]}" | put "$fstab" "$(stat -c %a "$fstab")"
}

write_units() {
    local unit wanted_point bind=''
    if [[ $origin != "$point" ]]; then
        bind=$units/$(mount_unit "$point")
        printf '%s\n' "$bind_mark" '[Unit]' "Requires=$(mount_unit "$origin")" "After=$(mount_unit "$origin")" \
            '[Mount]' "What=${origin//%/%%}" "Where=${point//%/%%}" Type=none Options=bind,_netdev | put "$bind" 644
    fi
    for unit in "$units"/*.mount; do
        if [[ $unit != "$bind" ]] && grep -qsxF "$bind_mark" "$unit"; then rm "$unit"; fi
    done
    {
        printf '%s\n' '# Written by lustre-guard. Before version 245, systemd ignores x-systemd.wanted-by.' '[Unit]'
        for wanted_point in "$origin" "$point" "${wanted[@]}"; do
            printf 'Wants=%s\n' "$(mount_unit "$wanted_point")"
        done | sort -u
    } | put $units/remote-fs.target.d/lustre-mount.conf 644
    systemctl daemon-reload
}

# Without the mount, a job's output must fail, and not fill the node's disk and vanish with the VM.
# A private copy of the mount table reaches the directory even if it is covered already.
protect_bare_directory() {
    [[ -n $(mounted_source "$1") ]] || mkdir -p -- "$1"
    # shellcheck disable=SC2016
    unshare --mount --propagation private bash -c '
        while umount -lc -- "$1" 2>/dev/null; do :; done
        findmnt -M "$1" >/dev/null && exit 1
        [[ $(stat -c %u:%a -- "$1") == 0:555 ]] || { chown 0:0 -- "$1" && chmod 555 -- "$1"; }
        chattr +i "$1"' bash "$1" ||
        warn "cannot make the directory under $1 immutable, so root can write there while Lustre is not mounted"
}

# systemd may get there first, now that fstab has the line.
mount_once() {
    local status=0
    is_source "$(mounted_source "$origin")" "$source" || timeout -k 10 120 mount --target "$origin" || status=$?
    # mount.lustre exits with the kernel's errno.
    ((status != 22)) || die "Lustre refuses the options or the name of $source on $origin." \
        "'dmesg' names an unknown option. Take it out of amlfs.mount_options, or out of the image's line in /etc/fstab."
    return $status
}

need_mount "nothing is mounted"
lines=() listed=() mended=() wanted=() own_point=''
declare -A taken=()
[[ -e /etc/fstab ]] || touch /etc/fstab
read_fstab
choose_origin
check_mount_point "$origin"
check_mount_point "$point"
((${#listed[@]} == 0)) || say "/etc/fstab already has a line for $source on ${listed[0]}, with options of its own"
write_fstab
write_units
protect_bare_directory "$origin"
retry 3 mount_once || die "cannot mount $source on $origin." \
    "Check that $address is the MGS address, that the file system is running, that TCP port 988 is open between it and this subnet, and that amlfs.subdirectory, if set, exists."
if [[ $origin != "$point" ]]; then
    protect_bare_directory "$point"
    [[ -n $(mounted_source "$point") ]] || timeout -k 10 120 mount --bind -- "$origin" "$point"
fi
say "$source is mounted on $point"
