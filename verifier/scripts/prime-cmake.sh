#!/bin/bash
# Keeps what CMake finds out about the compilers, which is most of a consumer's time.
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

command -v cmake >/dev/null && command -v c++ >/dev/null || exit 0
enter_new_folder
printf 'cmake_minimum_required(VERSION 3.16)\nproject(consumer C CXX)\n' >CMakeLists.txt
cmake -B build .
primed=/var/lib/rocpack/cmake
mkdir -p "$primed/CMakeFiles"
cp -a build/CMakeFiles/[0-9]* "$primed/CMakeFiles"
grep -Ev '^(//|CMAKE_HOME_DIRECTORY|CMAKE_CACHEFILE_DIR)|:STATIC=' build/CMakeCache.txt >"$primed/CMakeCache.txt"
