#!/usr/bin/env bash
# Unpacks the source of a Debian package, with Debian's patches, as CACHE/SUITE/PACKAGE, unless it is there already.
# It uses the host's mirror, or $DEBIAN_MIRROR, and leaves the host's own apt lists alone.
#
#   get-source.sh CACHE SUITE PACKAGE
set -euo pipefail
usage="usage: get-source.sh CACHE SUITE PACKAGE"
suite=${2:?$usage} package=${3:?$usage}
home=$(realpath -m "${1:?$usage}/$suite")
mkdir -p "$home/.apt/lists/partial"
exec 9>"$home/.lock"
flock 9
[[ -d $home/$package ]] && exit 0

host_mirror() {
  # shellcheck disable=SC2016 # apt expands these.
  apt-get indextargets --no-release-info --format '$(REPO_URI)' \
    "Release: $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" | sed -n 1p
}
keyring=/usr/share/keyrings/debian-archive-keyring.gpg
echo "deb-src [signed-by=$keyring] ${DEBIAN_MIRROR:-$(host_mirror)} $suite main" >"$home/.apt/sources.list"
apt=(apt-get -qq -o "Dir::Etc::SourceList=$home/.apt/sources.list" -o Dir::Etc::SourceParts=-
     -o "Dir::State::Lists=$home/.apt/lists" -o "Dir::Cache=$home/.apt" -o APT::Sandbox::User="$(id -un)"
     -o Acquire::Retries=3)

download=$(mktemp -d "$home/.download-XXXXXX")
trap 'rm -rf "$download"' EXIT
cd "$download"
"${apt[@]}" update
"${apt[@]}" source --only-source "$package"
mv ./*/ "$home/$package"
