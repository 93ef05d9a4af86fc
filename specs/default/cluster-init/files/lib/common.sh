# shellcheck shell=bash
# What the spec's scripts and the tarball's installer start with: strict mode, messages, and safe writes.
set -Eeuo pipefail
# So that a "die" at the end of a pipeline ends the script.
shopt -s lastpipe
umask 022
export LC_ALL=C PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
# shellcheck disable=SC2034
readonly prefix=/opt/lustre-guard

say() {
    printf 'lustre-guard: %s\n' "$*"
}

warn() {
    say "warning: $*" >&2
}

# die CAUSE CURE
die() {
    say "error: $1" >&2
    say "what to do: $2" >&2
    name_full_file_systems >&2
    exit 1
}

# Prints a line about the file system that holds the path, if it has less room than this.
lack_of_room() {
    local path=$1 megabytes=$2
    df --output=avail,itotal,iavail,target -BM -- "$path" 2>/dev/null | awk -v need="$megabytes" '
        NR == 2 {
            free = $1 + 0; no_inodes = $2 > 0 && $3 == 0
            sub(/^ *[^ ]+ +[^ ]+ +[^ ]+ +/, "")
            if (no_inodes) print "the file system mounted on " $0 " is full: it has no inodes left"
            else if (free < need) print "the file system mounted on " $0 " is full: it has " free " MB free"
        }' || true
}

# A full disk makes other programs fail in ways that do not mention it.
name_full_file_systems() {
    local path
    for path in / /boot /etc /opt /opt/lustre-guard /run /tmp /usr /var /var/cache /var/tmp; do
        lack_of_room "$path" 10
    done | awk '!seen[$0]++ { print "lustre-guard: note: " $0 }'
}

unexpected_failure() {
    # A subshell's failure is its parent's to judge.
    ((BASH_SUBSHELL == 0)) || exit "$1"
    die "'$2' failed with status $1 in ${BASH_SOURCE[1]##*/}." \
        "Mend what the lines above name, then run this again; on CycleCloud, 'jetpack converge' does."
}
trap 'unexpected_failure $? "$BASH_COMMAND"' ERR

# put FILE MODE: makes standard input the file's content in one step, and leaves a right file alone.
put() {
    local file=$1 mode=$2 draft=''
    if mkdir -p -- "${file%/*}" && draft=$(mktemp -- "${file%/*}/.lustre-guard.XXXXXX") && cat >"$draft"; then
        if same_content "$draft" "$file"; then
            rm -- "$draft" && chmod "$mode" -- "$file" && return
        else
            chmod "$mode" -- "$draft" && sync -- "$draft" && mv -fT -- "$draft" "$file" && return
        fi
    fi
    rm -f -- "$draft"
    die "cannot write $file." "Make room on its file system, or mount that read-write."
}

# Minimal images have no cmp.
same_content() {
    [[ -f $1 && -f $2 && $(sha256sum <"$1") == "$(sha256sum <"$2")" ]]
}

# retry TIMES COMMAND...
retry() {
    local times=$1 attempt
    shift
    for ((attempt = 1; attempt < times; attempt++)); do
        "$@" && return
        warn "attempt $attempt of $times failed; trying again in $((attempt * 5)) s"
        sleep $((attempt * 5))
    done
    "$@"
}

# take_turn DIRECTORY: locks it until the script ends. A converge and an administrator may both be here.
take_turn() {
    local lock
    exec {lock}<"$1"
    flock -w 900 "$lock" || die "another installation of the agent has not ended in 15 minutes." "End it, and run this again."
}

systemd_is_running() {
    [[ -d /run/systemd/system ]]
}

os_release() {
    sed -n "s/^$1=[\"']\{0,1\}\([^\"']*\).*/\1/p" /etc/os-release 2>/dev/null || true
}

system_name() {
    local id release pretty
    id=$(os_release ID) release=$(os_release VERSION_ID) pretty=$(os_release PRETTY_NAME)
    echo "${id:-an unknown system}${release:+ $release} on $(uname -m)${pretty:+ ($pretty)}"
}

# The units need systemd 239, and the scripts bash 4.4. This file itself has to run on older ones.
refuse_unsupported_system() {
    local release oldest=0
    release=$(os_release VERSION_ID)
    release=${release%%[!0-9]*}
    case " $(os_release ID) $(os_release ID_LIKE) " in
        ' ubuntu '*) oldest=20 ;;
        ' debian '*) oldest=10 ;;
        ' sles'*) oldest=15 ;;
        ' ol '* | *' rhel '* | *' centos '*) oldest=8 ;;
    esac
    if ((10#${release:-$oldest} < oldest)) || [[ $(uname -m) != x86_64 && $(uname -m) != aarch64 ]] ||
        ! command -v systemctl >/dev/null; then
        die "lustre-guard does not support $(system_name)." \
            "Use an x86-64 or arm64 image with systemd 239 or newer, such as Ubuntu 20.04, AlmaLinux 8, Azure Linux 3 or later."
    fi
}

((EUID == 0)) || die "this must run as root." "Run it with sudo."
