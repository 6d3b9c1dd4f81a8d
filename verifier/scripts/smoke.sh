#!/bin/bash
# Runs one smoke command.
#
#   smoke.sh PREFIX COMMAND
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

use_prefix "$1"
enter_new_folder
echo "\$ $2"
# shellcheck disable=SC2016 # The inner shell expands it.
bash -e -o pipefail -c 'prefix=$ROCM_PATH; eval "$1"' smoke "$2" 2>&1 | tee "$STATE/said" ||
  fail "\`$2\` exits with $?$(tail -n 1 "$STATE/said" | sed 's/^./: &/')"
