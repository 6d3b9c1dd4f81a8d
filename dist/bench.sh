#!/usr/bin/env bash
# Times rocpack beside its peers, and prints Markdown tables. Only ratios within one run mean anything.
#
#   bench.sh [SUITE...]     small medium large cargo_deb many commands rpath therock stack builds (default: all)
#
# RUNS (default 3) is how often each job runs; the fastest counts. Peers that take minutes run once, and
# CPack with its defaults runs on the large tree only if LARGE_CPACK is set.
set -euo pipefail
cd "$(dirname "$0")/.."
repo=$PWD
bench=$repo/target/bench
out=$bench/out
export PATH=$repo/target/release:$PATH DEBFULLNAME=Bench DEBEMAIL=bench@example.org
mkdir -p "$bench"
declare -A seconds

table() { printf '\n### %s\n\n| Job | Seconds | Peak MB | Output MB | Speed |\n|---|--:|--:|--:|---|\n' "$1"; }

clear_out() { rm -rf "$out"; mkdir "$out"; }

# row LABEL PEERS COMMAND...: times the command, each time after $before, and compares it with the
# earlier rows that PEERS names, separated by semicolons.
row() {
  local label=$1 peers peer run start best='' peak=0 speed=''
  IFS=';' read -ra peers <<<"$2"
  shift 2
  for ((run = 0; run < ${RUNS:-3}; run++)); do
    ${before:-clear_out}
    sync
    # Every job starts with its input in the page cache.
    find ${tree:+"$tree"} "$out" -type f -exec cat {} + >/dev/null
    start=${EPOCHREALTIME/[.,]/}
    /usr/bin/time -f %M -o "$bench/peak" "$@" &>"$bench/log" || { cat "$bench/log" >&2; exit 1; }
    local took=$((${EPOCHREALTIME/[.,]/} - start))
    [[ -n $best ]] && ((best <= took)) || best=$took
    ((peak >= $(<"$bench/peak"))) || peak=$(<"$bench/peak")
  done
  seconds[$label]=$best
  for peer in "${peers[@]}"; do
    speed+=$(awk -v peer="${seconds[$peer]}" -v own="$best" 'BEGIN { printf "%.2fx", peer / own }')" ${peer%%,*}, "
  done
  awk -v label="$label" -v micros="$best" -v peak="$peak" -v bytes="$(du -sb "$out" | cut -f1)" -v speed="${speed%, }" \
    'BEGIN { printf "| %s | %.3f | %d | %.1f | %s |\n", label, micros / 1e6, peak * 1024 / 1e6, bytes / 1e6, speed }'
}

peer_row() { row "$1, $2" '' dist/peers.sh "$1" "$tree" "$out" "${@:3}"; }

pack_row() { row "$1" "$2" rocpack pack --tree "$tree" --name rocm-bench --version 1.0.0 --out "$out" "${@:3}"; }

use_corpus() {
  tree=$bench/$1
  dist/corpus.sh "$1" "$tree"
}

all_four() {
  local against='native, all four'
  table "$1: $(find "$tree" -type f | wc -l) files, $(du -sm --apparent-size "$tree" | cut -f1) MiB"
  RUNS=${native_runs:-${RUNS:-3}} peer_row native 'all four'
  if [[ $2 == with-cpack ]]; then
    RUNS=1 peer_row cpack 'all four'
    against+=';cpack, all four'
  fi
  pack_row 'rocpack, all four' "$against"
  before=: pack_row 'rocpack, nothing changed' 'rocpack, all four'
}

each_format() {
  local format
  RUNS=1 pack_row 'rocpack, all four, one job' 'rocpack, all four' --jobs 1
  pack_row 'rocpack, all four, gzip' 'native, all four' --compression gzip
  # Debian 12's binaries suit none of the others, which does not change the work.
  pack_row 'rocpack, five distributions' 'rocpack, all four' --allow distro-cannot-load \
    --distro ubuntu-22.04,ubuntu-24.04,debian-12,rhel-8,rhel-9
  for format in deb rpm; do
    peer_row native $format $format
    RUNS=1 peer_row cpack-tuned $format $format
    pack_row "rocpack, $format" "native, $format;cpack-tuned, $format" --format $format
  done
  RUNS=1 peer_row native tgz tgz
  pack_row 'rocpack, tgz' 'native, tgz' --format tgz
}

suite_small() { use_corpus small; all_four 'Small tree' with-cpack; }
suite_medium() { use_corpus medium; all_four 'Medium tree' with-cpack; each_format; }
suite_large() { use_corpus large; all_four 'Large tree' "${LARGE_CPACK:+with-cpack}"; each_format; }

suite_cargo_deb() {
  local PATH=$bench/tools/bin:$PATH
  [[ -x $bench/tools/bin/cargo-deb ]] || cargo install --quiet --locked --root "$bench/tools" cargo-deb
  use_corpus medium
  table "$(cargo deb --version), medium tree"
  RUNS=1 peer_row cargo-deb deb deb
  pack_row 'rocpack, deb' 'cargo-deb, deb' --format deb
}

# The small tree's headers, cut into pieces and copied until there are enough.
suite_many() {
  local files folder
  use_corpus small
  for files in 20000 200000; do
    tree=$bench/many-$files
    if [[ ! -d $tree ]]; then
      rm -rf "$tree.partial"
      find "$bench/small/include" -type f -print0 | sort -z | xargs -0 cat >"$bench/headers"
      for ((folder = 0; folder < files / 1000; folder++)); do
        mkdir -p "$tree.partial/share/$folder"
        sed "s/hip/hip$folder/" "$bench/headers" >"$bench/variant"
        split -n 1000 -d "$bench/variant" "$tree.partial/share/$folder/part"
      done
      mv "$tree.partial" "$tree"
    fi
    native_runs=1 all_four 'Many small files' alone
  done
}

# A tree that has nothing to do with ROCm: the Rust toolchain, with its documentation.
suite_commands() {
  local packed=$bench/packed as_tree
  tree=$(rustc --print sysroot)
  as_tree=(--tree "$tree" --name rust --version 1.0)
  rm -rf "$packed"
  rocpack pack "${as_tree[@]}" --out "$packed" --format deb,rpm &>"$bench/log"
  table "Other commands, on a Rust toolchain: $(find "$tree" -type f | wc -l) files, $(du -sm --apparent-size "$tree" | cut -f1) MiB"
  row 'rocpack pack, all four' '' rocpack pack "${as_tree[@]}" --out "$out"
  row 'rocpack plan' '' rocpack plan "${as_tree[@]}"
  row 'rocpack check TREE' '' rocpack check "$tree"
  tree=$packed
  row 'dpkg-deb --contents' '' dpkg-deb --contents "$packed"/*.deb
  row 'rocpack inspect DEB' 'dpkg-deb --contents' rocpack inspect "$packed"/*.deb
  row 'rocpack diff DEB DEB' '' rocpack diff "$packed"/*.deb "$packed"/*.deb
  row 'rocpack report' '' rocpack report "$packed" --out "$out/report.html"
  row 'rocpack check DEB' '' rocpack check "$packed"/*.deb
  rm -r "$packed"
}

suite_rpath() {
  local run_path="\$ORIGIN:\$ORIGIN/../lib:\$ORIGIN/../lib/llvm/lib:\$ORIGIN/rocm_sysdeps/lib" tool peer=''
  use_corpus large
  (cd "$tree" && find . -type f -exec sh -c 'for f; do patchelf --print-needed "$f" 2>/dev/null | grep -q . && echo "$f"; done; :' - {} +) |
    sed "s|^\.|$out|" >"$bench/elf-files"
  table "Run paths of the large tree's $(wc -l <"$bench/elf-files") dynamic ELF files"
  before=copy_tree row 'patchelf, every file' '' xargs -a "$bench/elf-files" -P "$(nproc)" -n 4 patchelf --set-rpath "$run_path"
  before=copy_tree row 'rpath-fixer, every file' 'patchelf, every file' xargs -a "$bench/elf-files" rpath-fixer --set-rpath "$run_path"
  before=copy_tree row 'rpath-fixer DIR' 'patchelf, every file' rpath-fixer "$out"
  for tool in patchelf rpath-fixer; do
    RUNS=30 before=copy_small_file row "$tool, one small file" "$peer" "$tool" --set-rpath "$run_path" "$out/rocminfo"
    peer="$tool, one small file"
  done
}
copy_tree() { clear_out; cp -a "$tree/." "$out"; }
copy_small_file() { clear_out; cp "$tree/bin/rocminfo" "$out"; }

suite_therock() {
  local work=$bench/therock artifact
  use_corpus medium
  rm -rf "$work"
  mkdir -p "$work/archives"
  cd "$work"
  printf '%s\n' '[components.lib.medium]' '[components.dev.medium]' '[components.dbg]' 'extends = "lib"' \
    '[components.run]' 'extends = "dev"' 'medium = {}' >artifact.toml
  rocpack -q therock artifact --root-dir "$bench" --descriptor artifact.toml --artifact-name rocm \
    lib artifacts/rocm_lib_generic dev artifacts/rocm_dev_generic run artifacts/rocm_run_generic >/dev/null
  for artifact in artifacts/*; do
    rocpack -q therock artifact-archive "$artifact" -o "archives/${artifact##*/}.tar.zst" >/dev/null
  done
  tree=$work
  table 'TheRock, medium tree'
  row 'tar and zstd, with sha256sum' '' sh -c "tar -c artifacts | zstd -qT0 -o '$out/a.tar.zst' && sha256sum '$out/a.tar.zst'"
  row 'rocpack therock artifact-archive' 'tar and zstd, with sha256sum' \
    rocpack therock artifact-archive artifacts/* -o "$out/a.tar.zst" --compression-type zstd --hash-file "$out/a.sha256sum"
  before=clear_flat row 'tar and pigz, after unpacking' '' sh -c \
    "for a in archives/*.zst; do tar -C flat --strip-components=1 -xf \$a; done; tar -C flat -c . | pigz >'$out/a.tar.gz'"
  row 'rocpack therock dist' 'tar and pigz, after unpacking' \
    rocpack therock dist archives --family gfx90a --version 5.2.3 --out "$out"
  cd "$repo"
  rm -r "$work"
}
clear_flat() { clear_out; rm -rf flat; mkdir flat; }

suite_stack() {
  local stack=examples/profiler-stack targets
  targets=$($stack/usable-gpu-targets.sh)
  local options=("$stack/rocpack.toml" --gpu-targets "$targets" --work-dir "$out")
  export CCACHE_DISABLE=1
  unset tree
  table 'The example stack'
  row 'cmake, one project after another' '' bash -ec "for project in register sdk decoder tools; do
    cmake -S $stack/\$project -B '$out/'\$project -G Ninja -DCMAKE_BUILD_TYPE=Release -DGPU_TARGETS='${targets// /;}' \\
      -DCMAKE_INSTALL_PREFIX='$out/prefix' -DCMAKE_PREFIX_PATH='$out/prefix'
    cmake --build '$out/'\$project --parallel $(nproc); cmake --install '$out/'\$project
  done"
  row 'rocpack build, cold' 'cmake, one project after another' rocpack build --no-test "${options[@]}"
  before=: row 'rocpack build, nothing changed' '' rocpack build --no-test "${options[@]}"
  before=: row 'rocpack release --no-verify, nothing changed' '' rocpack release --no-verify "${options[@]}" --out "$out/packages"
  # The first run of each engine fills its cache, and is not the fastest.
  RUNS=2 before=: row 'podman, a fresh container for each scenario' '' rocpack verify "$out/packages" --engine podman --isolate
  RUNS=2 before=: row 'rocpack verify' 'podman, a fresh container for each scenario' rocpack verify "$out/packages"
}

suite_builds() { dist/bench-builds.sh "$(command -v rocpack)"; }

(($#)) || set -- small medium large cargo_deb many commands rpath therock stack builds
echo "$(rocpack --version), $(nproc) cores of$(grep -m1 'model name' /proc/cpuinfo | cut -d: -f2)"
for suite; do
  declare -F "suite_$suite" >/dev/null || { echo "bench: no suite named $suite" >&2; exit 2; }
  "suite_$suite"
done
rm -rf "$out"
