#!/bin/bash
# Notes what the previous release has put on the machine, and after the upgrade tells what has gone.
# `assertions/losses.rs` reads the result: records of a word and three fields, each ended by a zero byte.
#
#   losses.sh before | after
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

# cached WORD [LDCONFIG_OPTION...]
cached() {
  local soname path
  ldconfig -p "${@:2}" | sed -n 's/^\t\([^ ]*\) (.*) => /\1 /p' |
    while read -r soname path; do printf '%s\0' "$1" "$soname" "$path" ""; done
}

before() {
  local path
  RESULT=$STATE/changes bash /rocpack/scripts/snapshot.sh compare
  sed -n 's/^+\(.*\)\t.*/\1/p' "$STATE/changes" | uniq | while IFS= read -r path; do
    if [[ -L $path && -e $path ]]; then
      printf '%s\0' "$path" "$(readlink "$path")" "$(realpath -m "$path")"
    elif [[ -f $path ]]; then
      printf '%s\0' "$path" "" ""
    fi
  done >"$STATE/previous"
  cached was-cached >"$STATE/was-cached"
}

after() {
  local path link target
  while IFS= read -rd '' path && IFS= read -rd '' link && IFS= read -rd '' target; do
    [[ -e $path ]] || printf '%s\0' gone "$path" "$link" "$target"
    if [[ ! -e $path && -e ${target:-${path%/*}/} ]]; then printf '%s\0' anchored "$path" "" ""; fi
  done <"$STATE/previous"
  cat "$STATE/was-cached"
  cached is-cached
  # An entry whose folder has left ld.so.conf lasts only until the next package runs ldconfig.
  ldconfig -X -C "$STATE/ld.so.cache" 2>/dev/null
  cached stays-cached -C "$STATE/ld.so.cache"
}

"$1" >"$RESULT"
