# shellcheck shell=bash
# What every step shares. A step's exit status is its verdict, and a `rocpack:` line gives the reason.
set -euo pipefail
shopt -s nullglob

end_with() {
  echo "rocpack: ${*:2}"
  exit "$1"
}

fail() { end_with 1 "$@"; }

# These say nothing about the packages. `result.rs` has their other end.
not_run() { end_with 77 "$@"; }
needs_hardware() { end_with 76 "$@"; }
unreachable() { end_with 75 "$@"; }
bad_signature() { end_with 74 "$@"; }
bad_repository() { end_with 73 "$@"; }
not_applicable() { end_with 72 "$@"; }

need() {
  local tool
  for tool; do command -v "$tool" >/dev/null || not_run "this root has no $tool"; done
}

enter_new_folder() {
  cd "$(mktemp -d "$STATE/work-XXXXXX")" || exit
}

# The Python environment that wheels are installed in. `roots/venv.rs` of the verifier has the same path.
VENV=/opt/rocpack-venv

# What ROCm's instructions ask a user to set. LD_LIBRARY_PATH would hide a wrong run path.
use_prefix() {
  prefix=$1
  export ROCM_PATH=$prefix PATH=$prefix/bin:$PATH CMAKE_PREFIX_PATH=$prefix
  [[ $prefix != "$VENV"/* ]] || PATH=$VENV/bin:$PATH
  export PKG_CONFIG_PATH=$prefix/lib/pkgconfig:$prefix/lib64/pkgconfig:$prefix/share/pkgconfig
}

load_module() {
  local folder=$1 name=$2 init
  for init in /usr/share/{modules,Modules}/init/bash ""; do [[ -e $init ]] && break; done
  [[ $init ]] || not_run "this root has no environment-modules"
  set +u
  # shellcheck source=/dev/null
  source "$init"
  module use "$folder"
  module load "$name" || fail "\`module load $name\` fails"
  set -u
}
