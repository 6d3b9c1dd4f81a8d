#!/bin/bash
# Stands for a step that cannot run.
#
#   skip.sh REASON
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

not_run "$1"
