#!/bin/bash
# Stands for a step that is known to fail.
#
#   fail.sh REASON
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

fail "$1"
