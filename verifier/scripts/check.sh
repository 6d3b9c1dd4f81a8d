#!/bin/bash
# Runs one part of a manifest's check, in the folder of its files and with its environment.
#
#   check.sh PREFIX MODULE [NAME=VALUE...] -- run COMMAND... | SCRIPT ARGUMENT...
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

use_prefix "$1"
if [[ ! -d $STATE/check ]]; then
  mkdir -p "$STATE/check"
  if [[ -d /rocpack/session/fixtures ]]; then cp -R /rocpack/session/fixtures/. "$STATE/check"; fi
fi
cd "$STATE/check"
if [[ -d /var/lib/rocpack/pip ]]; then export PYTHONPATH=/var/lib/rocpack/pip PATH=$PATH:/var/lib/rocpack/pip/bin; fi
if [[ $2 ]]; then load_module "$prefix/share/modulefiles" "$2"; fi
shift 2
while [[ $1 != -- ]]; do
  export "${1?}"
  shift
done
[[ $2 == run ]] || exec bash "/rocpack/scripts/$2.sh" "${@:3}"

set +u
shopt -u nullglob
# A command may leave the shell with status 0, and then those after it have proven nothing.
ended() {
  (($1 == 0)) || fail "\`$command\` fails"
  ((commands_left == 0)) || not_run "\`$command\` ends the check before its last command"
}
trap 'ended $?' EXIT
commands_left=$(($# - 2))
for command in "${@:3}"; do
  commands_left=$((commands_left - 1))
  echo "\$ $command"
  eval "$command"
done
