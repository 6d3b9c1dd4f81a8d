#!/bin/bash
# Lets a moved prefix hold what the first one did, since run paths look for it next to the files.
#
#   move-base.sh FROM TO
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

mkdir -p "$2"
if [[ -d $1 ]]; then cp -as "$1/." "$2"; fi
