#!/bin/bash
# Describes each path of the input that exists. `assertions/files.rs` reads the fields, which end in zero bytes.
#
#   files.sh before | after
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

need find xargs

describe() {
  # shellcheck disable=SC2016 # The inner shell expands it.
  xargs -0r bash -c 'find "$@" -maxdepth 0 -printf "$0\0%p\0%y\0%Y\0%m\0%s\0%l\0%u:%g\0%U:%G\0"; true' "$1" <"$INPUT"
}

# A sandbox with one user ignores a change of owner, or refuses it.
owners() {
  touch "$STATE/owned"
  if chown 1:1 "$STATE/owned" && [[ $(stat -c %u:%g "$STATE/owned") == 1:1 ]]; then echo kept; else echo ignored; fi
}

case $1 in
  before) describe before >"$STATE/before" 2>/dev/null ;;
  after)
    printf '%s\0' "$(owners 2>/dev/null)" "$(cut -d: -f1 /etc/passwd)" "$(cut -d: -f1 /etc/group)" \
      "$(cut -d' ' -f4- /var/lib/dpkg/statoverride 2>/dev/null)" >"$RESULT"
    cat "$STATE/before" >>"$RESULT"
    describe after >>"$RESULT"
    ;;
esac
