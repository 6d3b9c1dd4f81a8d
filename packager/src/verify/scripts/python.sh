#!/bin/bash
# Imports modules, each in an interpreter of its own.
#
#   python.sh PYTHON FOLDER MODULE...
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

python=$(command -v "$1") || not_run "the package does not bring in $1"
folder=$2
for module in "${@:3}"; do
  env -i PYTHONPATH="$folder" ASAN_OPTIONS="$ASAN_OPTIONS" \
    "$python" -c 'import importlib, sys; importlib.import_module(sys.argv[1])' "$module" \
    2>&1 | tee "$STATE/import" || fail "\`import $module\` fails: $(tail -n 1 "$STATE/import")"
done
