#!/usr/bin/env bash
# Times rocpack beside its peers, and prints the tables of docs/performance.md. Only ratios within one run count.
#
#   bench.sh [SUITE...]     Each suite can run alone. The default is all of them.
#
#   pack         All four formats against the native chain, and reruns against a cold run
#   verify       `verify` against unpacking, and against its own first run
#   zstd         Each of LEVELS (default: 1 2 3 6 9) against `zstd --long=27`
#   xz           `--compression small` against `dpkg-deb -Zxz`
#   wheel        A wheel against `python -m wheel pack`, and beside a TGZ
#   piuparts     `verify` of a small DEB against piuparts, which needs root
#   memory       64 jobs, with and without --max-memory
#   formats      Each format alone, one job, and five distributions
#   cpack        All four formats against CPack with its defaults
#   cargo_deb    A DEB against cargo-deb, which it first builds
#   many         Trees of 20,000 and 200,000 small files
#   rpath        rpath-fixer against patchelf
#   therock      TheRock's archive commands against tar
#   kpack        Splitting, slicing and flattening artifacts, on the small and the large tree
#   stack        Building and verifying the example stack
#   builds       What confinement, tracing and --build-in cost
#   commands     The other commands, on a Rust toolchain
#
#   TREE     small, medium (the default) or large, as dist/corpus.sh makes them, or any install tree
#   RUNS     How often each job runs (default: 3). The fastest counts. Jobs that take minutes run once.
#   BASELINE An earlier rocpack, for the `verify` suite to compare with
#   CLOCK    wall (the default), or cpu for user plus system time, which suits a busy machine
set -euo pipefail
cd "$(dirname "$0")/.."
export PATH=$PWD/target/release:$PATH DEBFULLNAME=Bench DEBEMAIL=bench@example.org
for file in dist/bench/*.sh; do
  # shellcheck source=/dev/null
  source "$file"
done

(($#)) || set -- pack verify zstd xz wheel piuparts memory formats cpack cargo_deb many rpath therock kpack stack builds commands
for suite; do
  declare -F "suite_$suite" >/dev/null || { echo "bench: there is no suite named $suite" >&2; exit 2; }
done
echo "$(rocpack --version), $(nproc) cores of$(grep -m1 'model name' /proc/cpuinfo | cut -d: -f2), ${CLOCK:-wall} time"
for suite; do
  ("suite_$suite")
  clear_all
done
