# shellcheck shell=bash
# What apt.sh, dnf.sh and zypper.sh share. Each verb of `manager.rs` is a function `verb_NAME`.
# The verbs here call `offer`, `installed`, `can_add`, `add`, `files_of` and `erase`, which each manager defines.
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

# shellcheck disable=SC2034 # The managers read it.
lists=/rocpack/lists pool=/rocpack/pool
# Dependencies that need a package under test, and so are installed with it.
deferred=/var/lib/rocpack/deferred

# add_to_pool FILE NAME. The pool is another file system, and a file must appear there whole.
add_to_pool() {
  mv "$1" "$pool/partial"
  mv "$pool/partial" "$pool/$2"
}

verb_supply() {
  local files=("${@/#/$pool/}")
  if can_add "${files[@]}"; then
    add "${files[@]}"
  else
    mkdir -p "$deferred"
    cp "${files[@]}" "$deferred"
  fi
}

verb_complete() {
  local pin missing=()
  installed | cut -d: -f1 >"$STATE/present"
  for pin; do grep -qxF -e "${pin%%=*}" "$STATE/present" || missing+=("$pin"); done
  ((${#missing[@]} == 0)) || verb_install "${missing[@]}"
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
    fetch | install | complete | reinstall | change-architecture)
      # shellcheck disable=SC2034 # The managers read it.
      local_repo=/rocpack/repo/$1
      offer
      shift
      ;;
  esac
  "verb_${verb//-/_}" "$@"
}
