#!/bin/sh
# download.sh DIR SUITE PACKAGE...: unpacks those of Debian's packages, and what they need, into DIR/root.
set -eu
home=$1 suite=$2
shift 2
[ ! -d "$home/root" ] || exit 0
rm -rf "$home"
mkdir -p "$home/partial" "$home/unpacked" "$home/lists/partial"
options="-qq -y -o Debug::NoLocking=1 -o Dir::Cache::archives=$home"
if [ "$suite" != bookworm ]; then
    # A private list and state, as if nothing were installed.
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' 'Codename: bookworm' | head -n 1)
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >"$home/sources.list"
    : >"$home/status"
    options="$options -o Dir::Etc::sourcelist=$home/sources.list -o Dir::Etc::sourceparts=- -o Dir::State::lists=$home/lists
        -o Dir::State::status=$home/status -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= -o Acquire::Languages=none"
    # shellcheck disable=SC2086
    apt-get $options update
fi
# shellcheck disable=SC2086
apt-get $options install --download-only --reinstall --no-install-recommends "$@"
for package in "$home"/*.deb; do
    case $suite:${package##*/} in
        # Of a later suite only Slurm and the libraries are taken, so that the machine's own programs still run.
        bookworm:*) ;;
        *:libpam* | *:libsystemd-shared*) continue ;;
        *:lib* | *:slurm* | *:munge*) ;;
        *) continue ;;
    esac
    dpkg -x "$package" "$home/unpacked"
done
mv "$home/unpacked" "$home/root"
