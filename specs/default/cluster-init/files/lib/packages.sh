# shellcheck shell=bash
# The distribution's package manager.

# Whether the package manager's last run failed for want of a network.
was_unreachable=false

# no_outbound_access WHAT
no_outbound_access() {
    die "cannot reach $1. A new Azure virtual network has no outbound access by default." \
        "Attach a NAT gateway to this subnet, set amlfs.mirror to a copy that the node can reach, or use an image that needs no download."
}

# On a system that Microsoft has a client for, sets manager, flavour (the suffix of its repository) and jre_package.
# shellcheck disable=SC2034
identify_system() {
    local id release
    id=$(os_release ID) release=$(os_release VERSION_ID)
    manager='' flavour='' jre_package=''
    [[ $id == ubuntu ]] || release=${release%%.*}
    case $id:$release in
        ubuntu:20.04) flavour=focal ;;
        ubuntu:22.04) flavour=jammy ;;
        ubuntu:24.04) flavour=noble ;;
        rhel:[89] | rhel:10 | almalinux:[89] | almalinux:10 | rocky:[89] | rocky:10) flavour=el$release ;;
        azurelinux:3) flavour=al3 ;;
    esac
    case $flavour in
        focal | jammy | noble) manager=apt-get jre_package=openjdk-17-jre-headless ;;
        el8 | el9) manager=dnf jre_package=java-17-openjdk-headless ;;
        el10) manager=dnf jre_package=java-21-openjdk-headless ;;
        al3) manager=tdnf jre_package=msopenjdk-17 ;;
    esac
}

# Runs the package manager, and prints its output. Waits out a lock for ten minutes, since updates run
# at a node's first boot, and tries four times on a bad network. Any other failure would only repeat.
manage() {
    local output status waits=0 attempts=1 options=(-y)
    local locked='Could not get lock|Unable to acquire the dpkg|Failed to obtain the transaction lock|create transaction lock|[Ff]ailed to acquire.*lock'
    local unreachable="Failed to fetch|Failed to download|Cannot download|Error downloading|Curl error|Failed to synchronize|Couldn't (resolve|connect)|Timeout was reached"
    case $manager in
        apt-get) options+=(-q -o Dpkg::Options::=--force-confdef -o Dpkg::Options::=--force-confold) ;;
        # HPC images exclude the packages that have "kernel" or "kmod" in their names.
        dnf) options+=(--disableexcludes=main) ;;
    esac
    while true; do
        status=0
        # Unless told not to, Ubuntu restarts services after an install, the scheduler's among them.
        output=$(DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
            timeout 1800 "$manager" "${options[@]}" "$@" 2>&1 </dev/null) || status=$?
        # apt-get update exits 0 when it could fetch nothing.
        [[ $1 != update || ! $output =~ $unreachable ]] || status=1
        if ((status != 0)) && [[ $output =~ $locked ]] && ((waits++ < 120)); then
            ((waits > 1)) || warn "another program holds $manager's lock; waiting for it"
            sleep 5
        elif ((status != 0)) && [[ $output =~ $unreachable ]] && ((attempts++ < 4)); then
            warn "$manager could not reach a repository; trying again in $((attempts * 5)) s"
            sleep $((attempts * 5))
        else
            printf '%s\n' "$output"
            was_unreachable=false
            # A file that the repository lacks is an answer.
            # shellcheck disable=SC2034
            ((status == 0)) || [[ ! $output =~ $unreachable || $output =~ \ 40[34] ]] || was_unreachable=true
            ((status != 124)) || warn "$manager did not finish in 30 minutes"
            return $status
        fi
    done
}

# Not fatal: the repository that fails may be one that is not needed.
refresh_packages() {
    case $manager in
        apt-get) manage update ;;
        *) manage --refresh makecache ;;
    esac || warn "$manager could not read every repository"
}
