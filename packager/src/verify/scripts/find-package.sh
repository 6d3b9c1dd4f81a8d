#!/bin/bash
# Builds and runs a consumer of a CMake package. Lists are separated by semicolons.
#
#   find-package.sh PREFIX NAME COMPONENTS TARGETS HEADERS
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

need cmake c++ make
use_prefix "$1"
enter_new_folder
if [[ -d /var/lib/rocpack/cmake ]]; then cp -a /var/lib/rocpack/cmake/. .; fi
cmake -S /rocpack/scripts/consumer -B . -DPREFIX="$1" -DNAME="$2" -DCOMPONENTS="$3" -DTARGETS="$4" -DHEADERS="$5"
make
./consumer || fail "a program that links $2 exits with $?"
