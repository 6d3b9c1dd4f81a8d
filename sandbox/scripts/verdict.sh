#!/bin/bash
# Stands for a step whose outcome is known without trying it.
#
#   verdict.sh fail|not_run|needs_hardware REASON
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

"$1" "$2"
