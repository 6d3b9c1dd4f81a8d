#!/bin/bash
# Lays the base in the root, less the paths of the input.
#
#   base.sh PREFIX
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

mkdir -p "$1"
cp -a --reflink=auto --no-preserve=ownership /rocpack/base/. "$1"
cd "$1"
xargs -0r rm -f -- <"$INPUT"
