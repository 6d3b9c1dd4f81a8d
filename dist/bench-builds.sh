#!/usr/bin/env bash
# Times what confinement, tracing and --build-in cost, and prints a Markdown table. bench.sh calls it.
#
#   bench-builds.sh ROCPACK
#
# RUNS (default 3) is how often each job runs; the fastest counts. Run it on an idle machine.
set -euo pipefail
rocpack=$(realpath "${1:?usage: bench-builds.sh ROCPACK}")
repo=$(realpath "$(dirname "$0")/..")
mkdir -p "$repo/target/bench"
scratch=$(mktemp -d "$repo/target/bench/builds-XXXXXX")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export CCACHE_DISABLE=1 DEBFULLNAME=Bench DEBEMAIL=bench@example.org

# row LABEL BEFORE COMMAND...
row() {
  local label=$1 before=$2 run
  shift 2
  for ((run = 0; run < ${RUNS:-3}; run++)); do
    $before
    /usr/bin/time -f %e -a -o times "$@" &>log || { cat log >&2; exit 1; }
  done
  sort -n times | awk -v label="$label" 'NR == 1 { printf "| %s | %.2f |\n", label, $1 }'
  rm times
}

printf '\n### Builds\n\n| Job | Seconds |\n|---|--:|\n'

printf '[[project]]\nname = "googletest"\nsource = "/usr/src/googletest"\nversion = "1"\noptions.BUILD_GMOCK = false\n' >googletest.toml
row 'googletest, cold, by CMake alone' 'rm -rf work' bash -ec "
  cmake -S /usr/src/googletest -B work -G Ninja -DCMAKE_BUILD_TYPE=Release -DBUILD_GMOCK=OFF
  cmake --build work --parallel $(nproc); DESTDIR=work/stage cmake --install work"
for method in namespaces landlock; do
  row "googletest, cold, confined by $method" 'rm -rf work' "$rocpack" build googletest.toml --work-dir work --confinement $method
done

# Every file is installed, so every one is an input of the stage.
mkdir -p large/data/{1..200}
for folder in large/data/*; do seq 100 | split -l 1 - "$folder/"; done
printf 'cmake_minimum_required(VERSION 3.16)\nproject(large VERSION 1 LANGUAGES C)\ninstall(DIRECTORY data DESTINATION share)\n' >large/CMakeLists.txt
printf '[[project]]\nname = "large"\n' >large.toml
"$rocpack" build large.toml --quiet >/dev/null
"$rocpack" build large.toml --quiet >/dev/null
row '20,000 source files, all installed, nothing changed' : "$rocpack" build large.toml

mkdir small
printf 'cmake_minimum_required(VERSION 3.16)\nproject(small VERSION 1 LANGUAGES NONE)\n' >small/CMakeLists.txt
printf '[[project]]\nname = "small"\n' >small.toml
"$rocpack" build small.toml --build-in debian-12 --quiet >/dev/null
row 'entering a cached debian-12, nothing changed' : "$rocpack" build small.toml --build-in debian-12
