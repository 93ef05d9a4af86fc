#!/bin/bash
# Mounts the file systems that the amlfs.* keys name, now and at every boot.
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

is_requested() {
    local source
    for source in "${sources[@]}"; do
        ! is_source "$1" "$source" || return 0
    done
    return 1
}

# Sets lines to fstab without this project's lines, and with the site's lines for these file systems mended. Sets
# listed and mended to the mount points of those, own to this project's, and taken to the source of each other line.
read_fstab() {
    local line what where type flags _
    while IFS= read -r line || [[ -n $line ]]; do
        read -r what where type flags _ <<<"${line%$'\r'}"
        if [[ $what == \#* || $where != /* ]]; then
            :
        elif [[ ,$flags, == *,$own_line,* ]]; then
            own[$(unescape "$where")]=1
            continue
        elif [[ $type == lustre ]] && is_requested "$what"; then
            listed+=("$(real_point "$(unescape "$where")")")
            taken[${listed[-1]}/]=$what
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

# plan INDEX: sets its point, and its origin to where fstab mounts it. That is the point, unless the site's line has another.
plan() {
    local source=${sources[$1]} point=${points[$1]} origin candidate theirs=()
    for candidate in "${listed[@]}"; do
        ! is_source "${taken[$candidate/]}" "$source" || theirs+=("$candidate")
    done
    [[ -n $point || -n ${own[/lustre]:-} ]] || point=${theirs[0]:-}
    point=$(real_point "${point:-/lustre}")
    origin=${theirs[0]:-$point}
    if is_source "${taken[$point/]:-}" "$source"; then
        origin=$point
    elif [[ $origin == "$point" || -n ${own[$point]:-} ]]; then
        origin=$point
        lines+=("$(escape "$source") $(escape "$point") lustre $(options_for_fstab "${options[$1]}"),$own_line 0 0")
    fi
    points[$1]=$point origins[$1]=$origin
    check_mount_point "$origin" "$source" "${groups[$1]}"
    check_mount_point "$point" "$source" "${groups[$1]}"
    ((${#theirs[@]} == 0)) || say "/etc/fstab already has a line for $source on ${theirs[0]}, with options of its own"
}

# check_mount_point POINT SOURCE GROUP
check_mount_point() {
    local mounted
    mounted=$(mounted_source "$1")
    [[ $mounted != lustre-guard-seal* ]] ||
        die "$1 is sealed, because the agent has released it." "If this VM is staying, run 'lustre-guard restore'."
    [[ -z ${taken[$1/]:-} ]] || is_source "${taken[$1/]}" "$2" ||
        die "/etc/fstab already mounts ${taken[$1/]} on $1." "Remove that line, or choose another $3.mount_point."
    [[ -z $mounted ]] || is_mount_of "$mounted" "$2" || [[ $mounted == autofs && " ${mended[*]} " == *" $1 "* ]] ||
        die "$1 already has $mounted mounted on it." "Unmount that, or choose another $3.mount_point."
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
    local i unit origin wanted_point
    local -A binds=()
    for i in "${!points[@]}"; do
        origin=${origins[i]}
        [[ $origin != "${points[i]}" ]] || continue
        unit=$units/$(mount_unit "${points[i]}")
        binds[$unit]=1
        printf '%s\n' "$bind_mark" '[Unit]' "Requires=$(mount_unit "$origin")" "After=$(mount_unit "$origin")" \
            '[Mount]' "What=${origin//%/%%}" "Where=${points[i]//%/%%}" Type=none Options=bind,_netdev | put "$unit" 644
    done
    for unit in "$units"/*.mount; do
        if [[ -z ${binds[$unit]:-} ]] && grep -qsxF "$bind_mark" "$unit"; then rm "$unit"; fi
    done
    {
        printf '%s\n' '# Written by lustre-guard. Before version 245, systemd ignores x-systemd.wanted-by.' '[Unit]'
        for wanted_point in "${origins[@]}" "${points[@]}" "${wanted[@]}"; do
            printf 'Wants=%s\n' "$(mount_unit "$wanted_point")"
        done | sort -u
    } | put $units/remote-fs.target.d/lustre-mount.conf 644
    systemctl daemon-reload
}

# Without the mount, a job's output must fail, and not fill the node's disk and vanish with the VM.
# A private copy of the mount table reaches the directory even if it is covered already.
protect_bare_directory() {
    local above
    [[ -n $(mounted_source "$1") ]] || mkdir -p -- "$1"
    for above in "${points[@]}"; do
        # A directory on another of these file systems is every client's, and not this node's to change.
        [[ $1 != "$above"/* ]] || return 0
    done
    # shellcheck disable=SC2016
    unshare --mount --propagation private bash -c '
        while umount -lc -- "$1" 2>/dev/null; do :; done
        findmnt -M "$1" >/dev/null && exit 1
        [[ $(stat -c %u:%a -- "$1") == 0:555 ]] || { chown 0:0 -- "$1" && chmod 555 -- "$1"; }
        chattr +i "$1"' bash "$1" ||
        warn "cannot make the directory under $1 immutable, so root can write there while Lustre is not mounted"
}

# mount_once ORIGIN SOURCE GROUP. systemd may get there first, now that fstab has the line.
mount_once() {
    local status=0
    is_mount_of "$(mounted_source "$1")" "$2" || timeout -k 10 120 mount --target "$1" || status=$?
    # mount.lustre exits with the kernel's errno.
    ((status != 22)) || die "Lustre refuses the options or the name of $2 on $1." \
        "'dmesg' names an unknown option. Take it out of $3.mount_options, or out of the image's line in /etc/fstab."
    return $status
}

# attach INDEX
attach() {
    local source=${sources[$1]} origin=${origins[$1]} point=${points[$1]} group=${groups[$1]}
    protect_bare_directory "$origin"
    retry 3 mount_once "$origin" "$source" "$group" || die "cannot mount $source on $origin." \
        "Check that ${source%%:/*} is the MGS, that the file system is running and has that name in that letter case, that TCP port 988 is open between it and this subnet, and that $group.subdirectory, if set, exists."
    if [[ $origin != "$point" ]]; then
        protect_bare_directory "$point"
        [[ -n $(mounted_source "$point") ]] || timeout -k 10 120 mount --bind -- "$origin" "$point"
    fi
    say "$source is mounted on $point"
}

require_mount_keys
if ((${#sources[@]} == 0)); then
    say "amlfs.mgs_ip is not set, so nothing is mounted. The agent guards whatever Lustre mounts the node has."
    exit 0
fi
lines=() listed=() mended=() wanted=() origins=()
declare -A taken=() own=()
[[ -e /etc/fstab ]] || touch /etc/fstab
read_fstab
for index in "${!sources[@]}"; do plan "$index"; done
write_fstab
write_units
for index in "${!sources[@]}"; do attach "$index"; done
