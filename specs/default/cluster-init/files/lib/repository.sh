# shellcheck shell=bash
# Microsoft's repository of Managed Lustre clients, or a mirror of it. Needs identify_system's variables.
# shellcheck disable=SC2154

readonly our_mark='# Written by lustre-guard.'

# Sets repository to its address, and makes the package manager use it.
add_repository() {
    local mirror=$1 site=${1:-https://packages.microsoft.com} file sources writer
    if [[ $manager == apt-get ]]; then
        repository=$site/repos/amlfs-$flavour file=/etc/apt/sources.list.d/amlfs.list writer=write_apt_source
        sources=(/etc/apt/sources.list /etc/apt/sources.list.d/*.{list,sources})
    else
        repository=$site/yumrepos/amlfs-$flavour file=/etc/yum.repos.d/amlfs.repo writer=write_rpm_source
        sources=(/etc/yum.repos.d/*.repo)
    fi
    # apt refuses two sources that differ only in their key, and an image's own may name a site's mirror.
    if names_repository "${sources[@]}" || { [[ -z $mirror && -s $file ]] && ! grep -qxF "$our_mark" $file; }; then
        say "using the Managed Lustre repository that is already set up"
    else
        $writer "$site" $file
    fi
}

names_repository() {
    { grep -hsv '^[[:space:]]*#' -- "$@" || true; } | grep -F -- "$repository" >/dev/null
}

# fetch_key URL FILE: sets curl_status.
fetch_key() {
    local key
    curl_status=0
    key=$(retry 4 curl -fsSL --proto-redir =https --connect-timeout 20 --max-time 60 "$1") || curl_status=$?
    ((curl_status == 0)) && [[ $key == *'BEGIN PGP PUBLIC KEY BLOCK'* ]] && printf '%s\n' "$key" | put "$2" 644
}

no_key() {
    # curl's statuses for a name that does not resolve, no connection, a timeout, and a connection that is cut.
    [[ $curl_status != @(6|7|28|35|56) ]] || no_outbound_access "$1/keys/, for the repository's signing key"
    die "cannot get the repository's signing key from $1/keys/." \
        "See curl's message above. Correct amlfs.mirror, if it is set, or use an image that has the Lustre client."
}

# The key vouches for this repository alone.
write_apt_source() {
    local key=/usr/share/keyrings/lustre-guard-amlfs.asc
    fetch_key "$1/keys/microsoft.asc" $key || no_key "$1"
    printf '%s\n' "$our_mark" "deb [arch=$(dpkg --print-architecture) signed-by=$key] $repository/ $flavour main" |
        put "$2" 644
}

write_rpm_source() {
    local name key names=(microsoft.asc) imported=()
    # Microsoft signs its newer repositories with a second key, and EL 10 may refuse the first.
    [[ $flavour != el10 ]] || names+=(microsoft-2025.asc)
    for name in "${names[@]}"; do
        key=/etc/pki/rpm-gpg/lustre-guard-$name
        if fetch_key "$1/keys/$name" "$key" && retry 3 rpm --import "$key"; then
            imported+=("file://$key")
        fi
    done
    ((${#imported[@]})) || no_key "$1"
    printf '%s\n' "$our_mark" '[amlfs]' 'name=Azure Managed Lustre clients' "baseurl=$repository" \
        enabled=1 gpgcheck=1 "gpgkey=${imported[*]}" | put "$2" 644
}

# Prints a line for each client on offer, newest first: its build, with hyphens; the kernel that it is
# for, or "dkms"; and the name to install it by.
list_clients() {
    if [[ $manager == apt-get ]]; then
        apt-cache pkgnames amlfs-lustre-client- | xargs -r apt-cache madison | awk -F ' *[|] *' '
            { sub(/^ +/, "", $1); build = $1 }
            sub(/^amlfs-lustre-client-dkms-/, "", build) { print build, "dkms", $1; next }
            sub(/^amlfs-lustre-client-/, "", build) { print build, $2, $1 "=" $2 }'
    else
        # tdnf shows every version unasked, and refuses the option.
        local all=()
        [[ $manager == tdnf ]] || all=(--showduplicates)
        # dnf breaks a long row anywhere between columns, so read words and not lines.
        { manage "${all[@]}" list 'amlfs-lustre-client-*' 'lustre-client-dkms*' || true; } |
            tr -s '[:space:]' '\n' | awk '
                name != "" {
                    sub(/^[0-9]+:/, ""); split(name "-" $0, part, "-"); build = part[4]; gsub(/_/, "-", build)
                    if (name ~ /^amlfs/) print build, part[5], name "-" $0
                    else print build, "dkms", "lustre-client-dkms-" part[4]
                    name = ""; next
                }
                /^(amlfs-lustre-client-|lustre-client-dkms).*[.](x86_64|aarch64|noarch)$/ { name = $0; sub(/[.][^.]+$/, "", name) }'
    fi | awk '$1 ~ /^[0-9]+[.][0-9.]+(-[0-9]+-g[0-9a-f]+)?$/' | sort -urV
}

# The running kernel, as the packages' versions spell it.
kernel_in_packages() {
    local kernel
    kernel=$(uname -r)
    if [[ $manager != apt-get ]]; then
        kernel=${kernel%".$(uname -m)"}
        kernel=${kernel//[-_]/.}
    fi
    echo "$kernel"
}
