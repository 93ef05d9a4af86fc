# shellcheck shell=bash
# Puts a copy of the unpacked tarball, $here, beside the running release. Needs java.sh.
# shellcheck disable=SC2154

# Sets java_home to the node's own Java, or to nothing if the bundled one runs here.
choose_java() {
    if is_usable_java "$here/runtime"; then
        # It is a link when an installed release is installed again.
        java_home=$(readlink "$here/runtime") || true
    elif [[ -n ${JAVA_HOME:-} ]]; then
        java_home=$JAVA_HOME
        check_site_java JAVA_HOME "$java_home"
    elif ! find_system_java; then
        die "this tarball has no Java that runs on $(system_name), and /usr/lib/jvm has none of version 17 or newer." \
            "Install one, or name one in JAVA_HOME. On x86-64, the linux-x64 tarball brings its own, unless it is unpacked on a noexec file system."
    fi
}

# What tells one release from another: its files, and the Java that it runs on.
identity() (
    cd "$1" && { echo "$java_home" && find "${parts[@]}" -type f -print0 | sort -z | xargs -0 sha256sum; } |
        sha256sum | cut -c 1-12
)

copy_to() {
    local lack
    lack=$(lack_of_room "$prefix" 100)
    [[ -z $lack ]] || die "the agent needs 100 MB under $prefix, and $lack." "Make room there."
    mkdir "$1"
    (cd "$here" && cp -R "${parts[@]}" "$1") || die "cannot copy the agent to $prefix." "Make room there."
    # Whatever the umask of whoever unpacked it.
    chmod -R a+rX,go-w "$1"
    # jetpack's hooks have no JAVA_HOME, and the PATH's Java may be too old.
    [[ -z $java_home ]] || ln -s "$java_home" "$1/runtime"
}

# Sets release to a directory under releases/, and version to what the agent in it calls itself.
stage_release() {
    # By name, since the tarball may have been unpacked among other files.
    local parts=(./LICENSE ./bin ./install ./lib ./licenses ./share ./systemd ./uninstall ./version) java_home id copy=$work/release
    choose_java
    [[ -n $java_home ]] || parts+=(./runtime)
    id=$(identity "$here") || die "$here is not a whole release." "Unpack the tarball again."
    release=$prefix/releases/$(<"$here/version")-$id
    if [[ -d $release ]]; then
        [[ $(identity "$release") == "$id" ]] && version=$(version_of "$release") && return
        warn "$release is damaged; copying it again"
    fi
    copy_to "$copy"
    # shellcheck disable=SC2034
    version=$(version_of "$copy") || die "the agent does not start, so it was not installed." \
        "See its message above. $prefix must be on a file system that is not mounted noexec."
    # Synced first, so that a crash cannot leave a release's name on half of its files.
    sync -f "$copy"
    rm -rf "$release"
    mv -T "$copy" "$release"
}

# The one before stays: a hook that it started may still be running.
remove_releases_except() {
    local directory
    [[ ! $1 -ef $2 ]] || return 0
    for directory in "$prefix"/releases/*; do
        [[ $directory -ef $1 || $directory -ef $2 ]] || rm -rf "$directory"
    done
}
