# shellcheck shell=bash
# The node's configuration. Only named keys are ever read: the whole tree holds passwords.

jetpack_home=${CYCLECLOUD_HOME:-/opt/cycle/jetpack}

jetpack() {
    timeout 300 "$jetpack_home/bin/jetpack" "$@" </dev/null
}

# Prints a value without what a form, a template or a clipboard wraps it in.
unwrap() {
    # No-break spaces and curled quotes come from web pages.
    printf %s "$1" | sed -zE "
        s/\r|\xef\xbb\xbf|\xe2\x80\x8b//g; s/\xc2\xa0/ /g; s/\xe2\x80[\x98\x99]/'/g; s/\xe2\x80[\x9c\x9d]/\"/g
        s/^\s+|\s+$//g
        s/^\"([^\"]*)\"$|^'([^']*)'$|^\`([^\`]*)\`$/\1\2\3/
        s/^\s+|\s+$//g"
}

# read_key VARIABLE KEY [DEFAULT]. A key that is fed by an empty form field may read "None".
read_key() {
    local found unset=lustre-guard-unset
    # A failure must not pass for "not set", which would leave the node without its mount.
    found=$(retry 3 jetpack config "$2" $unset) ||
        die "jetpack could not read $2." "Run this on a CycleCloud node, and see $jetpack_home/logs/jetpack.log."
    found=$(unwrap "$found")
    case $found in
        '' | "$unset" | None) found=${3:-} ;;
    esac
    printf -v "$1" %s "$found"
}

# fetch_keys GROUP. With --json, jetpack may print the whole tree, passwords and all. So it goes only through
# pipe_keys to the agent: a here-string is a file, and a trace is a log.
fetch_keys() {
    local - any
    set +x
    keys_json='{}'
    read_key any "$1"
    [[ -z $any ]] || keys_json=$(retry 3 jetpack config "$1" --json) ||
        die "jetpack could not read the $1.* keys." "See $jetpack_home/logs/jetpack.log."
}

# pipe_keys COMMAND...
pipe_keys() {
    local -
    set +x
    printf '%s\n' "$keys_json" | "$@"
}

# bad_key KEY VALUE WHAT_IT_SHOULD_BE
bad_key() {
    die "$1 is ${2@Q}." "Make it $3 in the cluster's settings, then start the node again."
}
