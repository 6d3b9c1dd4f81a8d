#!/usr/bin/env bash
# Makes a Debian root that the tests install packages in, unless it is there already.
#
#   make-root.sh DIR [SUITE]
#
# The default suite has dnf and gpg too. The others are there for their versions of dpkg and rpm.
set -euo pipefail
root=${1:?usage: make-root.sh DIR [SUITE]}
suite=${2-bookworm}
packages=rpm,python3,libstdc++6
[[ $suite == bookworm ]] && packages+=,dnf,gnupg,gpgv
mkdir -p "$(dirname "$root")"
exec 9>"$root.lock"
flock 9
[[ -d $root ]] && exit 0

rm -rf "$root.partial"
mkdir "$root.partial"
mmdebstrap --quiet --variant=apt --include="$packages" --aptopt='APT::Sandbox::User "root"' \
  --aptopt='Acquire::Check-Valid-Until "false"' --dpkgopt=force-unsafe-io --format=tar "$suite" - |
  tar -x -C "$root.partial" --no-same-owner --exclude='./dev/*'
mv "$root.partial" "$root"
