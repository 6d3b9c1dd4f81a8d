#!/bin/bash
# Builds and runs a consumer of a CMake package. Lists are separated by semicolons.
#
#   find-package.sh PREFIX NAME COMPONENTS TARGETS HEADERS
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

need cmake c++ make
use_prefix "$1"
name=$2
options=(-DPREFIX="$1" -DNAME="$2" -DCOMPONENTS="$3" -DTARGETS="$4" -DHEADERS="$5")

configure() {
  enter_new_folder
  if [[ -d /var/lib/rocpack/cmake ]]; then cp -a /var/lib/rocpack/cmake/. .; fi
  cmake -S /rocpack/scripts/consumer -B . "${options[@]}" "$@"
}

configure
if [[ ! $4 ]]; then
  { make && programs/consumer; } >log 2>&1 && exit
  # Libraries may be alternatives that no program links together, such as a threaded and a plain one.
  configure -DSEPARATELY=ON
fi
make
for program in programs/*; do
  "$program" 2>&1 | tee said || fail "a program that links $name exits with $?$(tail -n 1 said | sed 's/^./: &/')"
done
