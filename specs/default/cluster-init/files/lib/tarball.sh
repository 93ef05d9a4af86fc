# shellcheck shell=bash
# The agent's tarballs in the locker. They are fetched and checked in $work, where only root can write.
# shellcheck disable=SC2154

download() {
    (cd "$work" && retry 3 jetpack download --project "${CYCLECLOUD_PROJECT_NAME:-lustre-guard}" "$1" .) &&
        [[ -s $work/$1 ]] && return
    die "cannot download $1 from the locker." \
        "Run scripts/package, then 'cyclecloud project upload <locker>', and read its output: it can fail and exit 0."
}

# unpack KIND: makes $unpacked the content of that tarball.
unpack() {
    local tarball=lustre-guard-$version-$1.tar.gz sums=lustre-guard-$version.sha256 sum lack
    local upload_again="Run scripts/package and upload the project again, so that its parts belong together."
    rm -rf "$unpacked"
    lack=$(lack_of_room "$prefix" 200)
    [[ -z $lack ]] || die "installing the agent needs 200 MB under $prefix, and $lack." "Make room there."
    [[ -e $work/$sums ]] || download "$sums"
    download "$tarball"
    sum=$(awk -v name="$tarball" '$2 == name { print $1 }' "$work/$sums")
    [[ $(sha256sum <"$work/$tarball") == "$sum  -" ]] ||
        die "$tarball does not match its SHA-256 sum, so nothing was installed." "$upload_again"
    mkdir "$unpacked"
    tar -xzf "$work/$tarball" -C "$unpacked" --strip-components=1 --no-same-owner --no-same-permissions ||
        die "cannot unpack $tarball." "See tar's message above."
    rm "$work/$tarball"
    [[ -e $unpacked/install ]] || die "$tarball is older than these scripts: it has no installer." "$upload_again"
}
