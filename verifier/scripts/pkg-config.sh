#!/bin/bash
# Builds and runs a consumer of a pkg-config module.
#
#   pkg-config.sh PREFIX FILE
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

need pkg-config c++
use_prefix "$1"
export PKG_CONFIG_PATH=${2%/*}:$PKG_CONFIG_PATH
name=$(basename "$2" .pc)
enter_new_folder
pkg-config --print-errors --cflags --libs "$name" | tee said
# Without -r, `read` undoes the escapes that pkg-config puts before spaces.
# shellcheck disable=SC2162
read -a flags <said || true
run_path=() has_headers=
for flag in "${flags[@]}"; do
  if [[ $flag == -I* && -d ${flag:2} ]]; then has_headers=yes; fi
done
for flag in "${flags[@]}"; do
  # Beside its own headers, a module often names those of a library that only its build needed.
  if [[ $has_headers && $flag == -I/usr/include/* ]]; then continue; fi
  if [[ $flag == -[IL]/* && ! -d ${flag:2} ]]; then fail "$name.pc names ${flag:2}, which does not exist"; fi
  if [[ $flag == -L* ]]; then run_path+=(-Xlinker -rpath -Xlinker "${flag:2}"); fi
done
echo 'int main() {}' >main.cpp
if ! c++ main.cpp -o consumer -Wl,--no-as-needed "${flags[@]}" "${run_path[@]}"; then
  # A library that has `main`, as flex's does, calls functions that the program must define.
  c++ -xc++ /dev/null -xnone -o consumer -Wl,--allow-shlib-undefined "${flags[@]}" 2>/dev/null
  exit
fi
./consumer || fail "a program that links $name exits with $?"
