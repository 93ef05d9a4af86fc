# shellcheck shell=bash
# Lustre's lines in /etc/fstab, and how fstab and mountinfo spell things.

# An option that mount ignores marks a line as this project's own.
readonly own_line=x-lustre-guard

# "nofail" would keep a dead server from failing the boot, but mount hands it to Lustre, which refuses it.
# With these the boot wants the mount without requiring it, and the scheduler waits for the attempt.
# "noauto" also keeps "mount -a" from mounting over the seal after a release.
readonly boot_options=_netdev,noauto,x-systemd.wanted-by=remote-fs.target,x-systemd.before=remote-fs.target

escape() {
    local text=${1//\\/\\134}
    printf %s "${text// /\\040}"
}

unescape() {
    local text=${1//\\040/ }
    text=${text//\\011/$'\t'}
    text=${text//\\012/$'\n'}
    printf %s "${text//\\134/\\}"
}

# The kernel lists a mount by its real path. A slash at the end would set off an automount.
real_point() {
    timeout 60 realpath -m -- "$(printf %s "$1" | sed -E 's|(.)/+$|\1|')"
}

mount_unit() {
    systemd-escape --path --suffix="${2:-mount}" -- "$1"
}

# Lustre takes no network, tcp and tcp0 for the same, and likewise o2ib and o2ib0.
plain_source() {
    printf %s "$1" | sed -E 's/@tcp0?([,:])/\1/gI; s/(@[a-z0-9]*[a-z])0([,:])/\1\2/gI; s|/+|/|g; s|/$||'
}

# is_source ESCAPED_TEXT SOURCE
is_source() {
    [[ $(plain_source "$1") == "$(plain_source "$(escape "$2")")" ]]
}

# The same for a mount. The kernel lists a host by its address, or from Lustre 2.17 without the subdirectory.
is_mount_of() {
    local name=${2#*:/}
    is_source "$1" "$2" || [[ :${2%%:/*} =~ [:,][^@:,]*[A-Za-z][^@:,]*@ && ($1 == *:/"${name%%/*}" || $1 == *:/"$(escape "$name")") ]]
}

# Options that Lustre refuses, that mount again after a release, or that need a unit which most systems lack.
is_harmful_option() {
    case ${1,,} in
        nofail | nobootwait | x-systemd.automount | comment=systemd.automount | x-systemd.idle-timeout=*) ;;
        x-systemd.requires=network.service) ;;
        *) return 1 ;;
    esac
}

has_harmful_option() {
    local list option
    IFS=, read -ra list <<<"$1"
    for option in "${list[@]}"; do
        ! is_harmful_option "$option" || return 0
    done
    return 1
}

# Prints these options as a line of fstab needs them.
options_for_fstab() {
    local list option kept=''
    IFS=, read -ra list <<<"$1"
    for option in "${list[@]}"; do
        is_harmful_option "$option" || [[ ,,defaults,auto,$boot_options,$own_line, == *,"$option",* ]] || kept+=$option,
    done
    [[ $kept == *x-systemd.mount-timeout=* ]] || kept+=x-systemd.mount-timeout=90s,
    printf %s "$kept$boot_options"
}

# The source of the topmost mount on a mount point, if there is one.
mounted_source() {
    POINT=$(escape "$1") awk '$5 == ENVIRON["POINT"] { top = $(NF - 2) == "autofs" ? "autofs" : $(NF - 1) } END { print top }' \
        /proc/self/mountinfo
}
