# shellcheck shell=bash
# What apt.sh, dnf.sh and zypper.sh share. Each verb of `manager.rs` is a function `verb_NAME`.
# The verbs here call `offer`, `installed`, `can_add`, `add`, `files_of` and `erase`, which each manager defines.
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

downloads=/rocpack/downloads
# Supplies that need a package under test, and so are installed with it.
deferred=/var/lib/rocpack/deferred

# add_to_pool FILE NAME. The pool is another file system, and a file must appear there whole.
add_to_pool() {
  mv "$1" "$downloads/pool/partial"
  mv "$downloads/pool/partial" "$downloads/pool/$2"
}

verb_supply() {
  local files=("${@/#//rocpack/pool/}")
  if can_add "${files[@]}"; then
    add "${files[@]}"
  else
    mkdir -p "$deferred"
    cp "${files[@]}" "$deferred"
  fi
}

verb_mark() { installed >"$STATE/installed"; }

verb_remove() {
  local names=("$@")
  (($#)) || mapfile -t names < <(installed | comm -13 "$STATE/installed" -)
  ((${#names[@]})) || return 0
  files_of "${names[@]}" >>"$STATE/erased"
  erase "${names[@]}"
}

run_verb() {
  local verb=$1
  shift
  case $verb in
    fetch | install | reinstall | change-architecture)
      # shellcheck disable=SC2034 # The managers read it.
      shelf=/rocpack/repo/$1
      offer
      shift
      ;;
  esac
  "verb_${verb//-/_}" "$@"
}
