#!/bin/bash
# Installs the Azure Managed Lustre client, unless the image has one.
files=$(PATH=/usr/bin:/bin readlink -f "$0") && files=${files%/*}/../files
# shellcheck source=../files/lib/common.sh
. "$files/lib/common.sh"
# shellcheck source=../files/lib/jetpack.sh
. "$files/lib/jetpack.sh"
# shellcheck source=../files/lib/mount-keys.sh
. "$files/lib/mount-keys.sh"
# shellcheck source=../files/lib/packages.sh
. "$files/lib/packages.sh"
# shellcheck source=../files/lib/repository.sh
. "$files/lib/repository.sh"

# Every build for one kernel has the same dependencies, so a fourth would fail as the first three did.
most_builds=3
# cyclecloud-amlfs's default lives on in exported parameters, and fits no current kernel.
inherited_default=2.15.1-29-gbae0abe
no_dkms='there is none for DKMS'

has_client() {
    command -v mount.lustre >/dev/null && { [[ -d /sys/module/lustre ]] || modprobe lustre; }
}

read_settings() {
    wanted=${client_ver:-latest}
    # Microsoft's instructions give the build within a package's name.
    wanted=$(printf %s "${wanted,,}" | sed -E 's/^((amlfs-)?lustre-client-(dkms-)?|v)//')
    [[ $wanted =~ ^(latest|[0-9]+(\.[0-9]+){1,3}([-_][0-9]+[-_]g[0-9a-f]+)?)$ ]] ||
        bad_key amlfs.client_ver "$wanted" "a build such as 2.15.8-39-g2d32b59, a version such as 2.15.8, or empty,"
    wanted=${wanted//_/-}
    # The signing key comes from there too, so plain http would let the network choose what root installs.
    # The value is not repeated, in case it holds a password.
    [[ -z $mirror || $mirror =~ ^(https://|file:///)[][A-Za-z0-9._~:/%+-]+$ ]] ||
        die "amlfs.mirror is not an https:// or file:/// address without a user or a query." \
            "Give the address of a copy of packages.microsoft.com, such as https://mirror.example.com/microsoft."
    mirror=${mirror%/}
}

# The packages of the wanted build for this kernel, or for "dkms", newest first.
packages_for() {
    printf '%s\n' "$clients" | awk -v kernel="$1" -v wanted="$wanted" -v most="$2" '
        $2 == kernel && (wanted == "latest" || $1 == wanted || index($1, wanted "-") == 1 || index($1, wanted ".") == 1) {
            if (found++ < most) print $3
        }'
}

choose_packages() {
    mapfile -t prebuilt < <(packages_for "$(kernel_in_packages)" $most_builds)
    dkms=$(packages_for dkms 1)
    [[ ${prebuilt[0]:-}$dkms ]]
}

refuse_choice() {
    local offered
    offered=$(printf '%s\n' "$clients" |
        awk -v kernel="$(kernel_in_packages)" '($2 == kernel || $2 == "dkms") && !seen[$1]++ { printf " %s", $1 }')
    [[ -n $offered ]] || die "$repository has no prebuilt client for the kernel $kernel, and $no_dkms." \
        "Use an image with a kernel that Azure Managed Lustre supports."
    die "$repository has no client $wanted for the kernel $kernel." "Leave amlfs.client_ver empty, or choose from:$offered."
}

# Ends the script, one way or the other: a second client cannot be installed over the first.
verify() {
    has_client || die "$1 is installed, but the Lustre module does not load on $kernel, or mount.lustre is missing." "$2"
    say "installed $1"
    exit 0
}

install_with_dkms() {
    local headers=()
    say "building $dkms for $kernel, which takes several minutes"
    # Left to itself, the package manager takes the headers of the newest kernel.
    if [[ ! -e /lib/modules/$kernel/build/Makefile ]]; then
        if [[ $manager == apt-get ]]; then headers=("linux-headers-$kernel"); else headers=("kernel-devel-$kernel"); fi
    fi
    if ! manage install "${headers[@]}" "$dkms"; then
        ! $was_unreachable || no_outbound_access "the repositories of $dkms and of this kernel's headers"
        die "could not install $dkms." \
            "See $manager's output above. DKMS needs this kernel's headers, and EPEL on RHEL and AlmaLinux. Or use an image whose kernel has a prebuilt client."
    fi
    verify "$dkms" "Secure Boot refuses a module that DKMS built: switch it off, or use a kernel that has a prebuilt client. Otherwise see make.log under /var/lib/dkms."
}

require_mount_keys
if ! $needs_client; then
    say "neither amlfs.mgs_ip nor amlfs.install_client is set, so no Lustre client is installed."
    exit 0
fi
if has_client 2>/dev/null; then
    say "the image has a Lustre client"
    exit 0
fi

identify_system
[[ -n $manager && ($(uname -m) == x86_64 || $flavour:$(uname -m) == noble:aarch64) ]] ||
    die "there is no Managed Lustre client for $(system_name)." \
        "Use Ubuntu 20.04, 22.04 or 24.04 (on arm64, 24.04), RHEL, AlmaLinux or Rocky 8 to 10, or Azure Linux 3; or put a client in the image."
kernel=$(uname -r)
read_settings
add_repository "$mirror"
refresh_packages
clients=$(list_clients)
[[ -n $clients ]] || ! $was_unreachable || no_outbound_access "$repository"
[[ -n $clients ]] || die "$manager finds no Lustre client in $repository." \
    "See its output above. Correct amlfs.mirror, if it is set, or use an image that has the client."
if [[ $flavour == al3 ]]; then
    clients=$(printf '%s\n' "$clients" | awk '$2 != "dkms"')
    no_dkms="Azure Linux 3 has no DKMS route"
fi

if ! choose_packages && [[ $wanted == "$inherited_default" ]]; then
    warn "amlfs.client_ver is cyclecloud-amlfs's old default, which does not exist for $kernel; taking the newest"
    wanted=latest
fi
choose_packages || refuse_choice

for package in "${prebuilt[@]}"; do
    if manage install "$package"; then
        verify "$package" "See modprobe's message above, and dmesg. Set amlfs.client_ver to another build."
    fi
    ! $was_unreachable || no_outbound_access "$repository"
    warn "could not install $package"
done
[[ -n $dkms ]] || die "no prebuilt client could be installed, and $no_dkms." "See $manager's output above."
install_with_dkms
