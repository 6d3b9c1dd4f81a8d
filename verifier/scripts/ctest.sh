#!/bin/bash
# Configures, builds and tests a CMake project against the installed prefix.
#
#   ctest.sh PREFIX SOURCE has-gpu|needs-gpu|no-gpu [-DOPTION...] -- [CTEST_ARGUMENT...]
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

need cmake ctest c++ make
use_prefix "$1"
source=$(realpath "$2") gpu=$3 options=()
shift 3
while [[ $1 != -- ]]; do
  options+=("$1")
  shift
done
shift

enter_new_folder
cmake --no-warn-unused-cli -S "$source" -B . "${options[@]}"
cmake --build . --parallel "$JOBS"
[[ $gpu != needs-gpu ]] || needs_hardware "it builds, but its tests need a GPU"

listed() { ctest --show-only "$@" | sed -n 's/^ *Test *#[0-9]*: //p' | sort; }
listed "$@" >selected
if [[ ! -s selected ]] && (($#)); then fail "the filters of ctest select no test"; fi
if [[ $gpu == no-gpu ]]; then listed -L '^gpu$' | comm -12 selected - >left-out; else : >left-out; fi
# A second -LE would not add to the user's.
sed 's/.*/list(APPEND CTEST_CUSTOM_TESTS_IGNORE [==[&]==])/' left-out >>CTestCustom.cmake

ctest --output-on-failure "$@" | tee said ||
  fail "ctest fails:$(sed -n '/^The following tests FAILED/,$s/^\t *[0-9]* -//p' said | head -n 5 | paste -sd,)"
if skipped=$(grep -c '(Skipped)$' said); then
  [[ $gpu == has-gpu ]] || needs_hardware "the other tests pass, but $skipped skipped themselves without a GPU"
  not_run "the other tests pass, but $skipped skipped themselves"
fi
[[ ! -s left-out ]] || needs_hardware "the other tests pass, but $(wc -l <left-out) need a GPU"
# Samples need only build.
if [[ -s selected || $source == */tests ]]; then grep -q 'Test *#.* Passed' said || not_run "it builds, but no test ran"; fi
