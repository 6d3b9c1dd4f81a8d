#!/bin/bash
# Writes the root's package manager, and its name, on a line each.
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

for manager in apt-get zypper dnf dnf5 none; do command -v "$manager" >/dev/null && break; done
# shellcheck source=/dev/null
source /etc/os-release
printf '%s\n' "$manager" "${PRETTY_NAME-Linux}" >"$RESULT"
