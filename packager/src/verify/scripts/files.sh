#!/bin/bash
# Describes each path of the input that exists, in six fields that each end in a zero byte.
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

need find xargs
# shellcheck disable=SC2016 # The inner shell expands it.
xargs -0r bash -c 'find "$@" -maxdepth 0 -printf "%p\0%y\0%Y\0%m\0%s\0%l\0"; true' find <"$INPUT" >"$RESULT"
