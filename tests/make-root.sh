#!/usr/bin/env bash
# Makes the Debian root that the tests install packages in, unless it is there already.
#
#   make-root.sh DIR
set -euo pipefail
root=${1:?usage: make-root.sh DIR}
mkdir -p "$(dirname "$root")"
exec 9>"$root.lock"
flock 9
[[ -d $root ]] && exit 0

rm -rf "$root.partial"
mkdir "$root.partial"
mmdebstrap --quiet --variant=apt --include=rpm,dnf,gnupg,gpgv,python3,libstdc++6 --aptopt='APT::Sandbox::User "root"' \
  --dpkgopt=force-unsafe-io --format=tar bookworm - | tar -x -C "$root.partial" --no-same-owner --exclude='./dev/*'
mv "$root.partial" "$root"
