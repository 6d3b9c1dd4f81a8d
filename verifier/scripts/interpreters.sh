#!/bin/bash
# Looks for the interpreter of each script. The input has each script's path, and then its interpreter.
#
#   interpreters.sh PREFIX
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

use_prefix "$1"
while IFS= read -rd '' script && IFS= read -rd '' program; do
  command -v -- "$program" || fail "$script needs the interpreter $program, which no dependency supplies"
done <"$INPUT"
