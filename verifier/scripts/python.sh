#!/bin/bash
# Imports each copy of a module whose Python the root has. If it has none of them, FALLBACK must import one.
#
#   python.sh MODULE FALLBACK fail|not_run [PYTHON FOLDER]...
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

module=$1 fallback=$2 mismatch=$3
shift 3

# A dependency on one version of Python does not bring the name python3.
locate() {
  local versions=(/usr/bin/python3.{[0-9][0-9],[0-9]})
  command -v "$1" || { [[ $1 == python3 && ${versions[0]-} ]] && echo "${versions[0]}"; }
}

import() {
  env -i PYTHONPATH="$2" ASAN_OPTIONS="$ASAN_OPTIONS" \
    "$1" -c 'import importlib, sys; importlib.import_module(sys.argv[1])' "$module" 2>&1 | tee "$STATE/import"
}

wanted='' imported=''
while (($#)); do
  if python=$(locate "$1"); then
    import "$python" "$2" || fail "\`import $module\` fails: $(tail -n 1 "$STATE/import")"
    imported=yes
  fi
  wanted+=${wanted:+ or }$1 folder=$2
  shift 2
done
[[ ! $imported ]] || exit 0

python=$(locate "$fallback") || not_run "the package does not bring in $wanted"
import "$python" "$folder" ||
  "$mismatch" "$module is for $wanted, and the installed $("$python" --version) cannot import it: $(tail -n 1 "$STATE/import")"
