#!/bin/bash
# Gives /opt/rocm the links of both of ROCm's layouts at once, and later checks that they are all still there.
# In classic ROCm it is a link itself. In TheRock's, its bin, lib and so on are links into a versioned folder.
#
#   rocm-links.sh make | check WHAT_WAS_DONE
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

# relink PATH REAL: moves a folder to REAL, or makes one there, and leaves a link. A real ROCm's links stay as they are.
relink() {
  if [[ ! -L $1 ]]; then
    mkdir -p "$1" "${2%/*}"
    mv "$1" "$2"
    ln -s "$2" "$1"
  fi
  printf '%s %s\n' "$1" "$(readlink "$1")" >>"$STATE/rocm-links"
}

case $1 in
  make)
    relink /opt/rocm /opt/rocm-0.0.0
    for folder in bin include lib libexec share; do relink "/opt/rocm/$folder" "/opt/rocm/core-0.0/$folder"; done
    ;;
  check)
    while read -r link target; do
      [[ $(readlink "$link") == "$target" ]] || fail "$2 the packages deletes ROCm's link $link"
    done <"$STATE/rocm-links"
    ;;
esac
