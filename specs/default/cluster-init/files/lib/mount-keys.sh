# shellcheck shell=bash
# What the amlfs.* keys ask for. The agent reads them, with the code that "template check" uses.
# Needs jetpack.sh.

# read_mount_keys AGENT_DIRECTORY: sets needs_client, client_ver and mirror, and for each file system an entry of
# groups, sources, points and options. A point may be empty. Fails if the agent refuses the keys, and has said why.
# shellcheck disable=SC2034
read_mount_keys() {
    local answer line
    needs_client=false client_ver='' mirror='' groups=() sources=() points=() options=()
    answer=$(pipe_keys "$1/bin/lustre-guard" mount-keys) || return
    printf '%s\n' "$answer" | while IFS= read -r line; do
        case $line in
            client=*) needs_client=${line#*=} ;;
            client_ver=*) client_ver=${line#*=} ;;
            mirror=*) mirror=${line#*=} ;;
            group=*) groups+=("${line#*=}") ;;
            source=*) sources+=("${line#*=}") ;;
            point=*) points+=("${line#*=}") ;;
            options=*) options+=("${line#*=}") ;;
        esac
    done
}

# shellcheck disable=SC2154
require_mount_keys() {
    fetch_keys amlfs
    read_mount_keys "$prefix/current" ||
        die "the amlfs.* keys cannot be used, for the reasons above." \
            "Correct them in the cluster's settings, then start the node again. 'lustre-guard-admin template check' finds the same faults."
}
