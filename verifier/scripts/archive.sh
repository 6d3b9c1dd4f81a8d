#!/bin/bash
# Installs or removes what no package manager knows of.
#
#   archive.sh tgz FILE FOLDER WRAPPER | stgz FILE FOLDER | remove PATH...
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

[[ $1 == remove ]] || mkdir -p "$3"
case $1 in
  tgz)
    [[ $2 != *.xz ]] || need xz
    [[ $2 != *.zst ]] || need zstd
    # Names may begin with ./, so the wrapper's folders cannot simply be counted.
    unwrap=()
    [[ ! $4 ]] || unwrap=(--transform "s,^\(\./\)*\([^/]*/\?\)\{$(tr / '\n' <<<"$4" | wc -l)\},./,S")
    tar -xpf "$2" -C "$3" "${unwrap[@]}"
    ;;
  stgz) sh "$2" --prefix="$3" --exclude-subdir --skip-license ;;
  remove) rm -rf "${@:2}" ;;
esac
