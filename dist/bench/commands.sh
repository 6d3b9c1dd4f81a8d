# shellcheck shell=bash disable=SC2034,SC2154 # measure.sh sets and reads the variables
# The suites on building, and on the commands that read packages.

suite_stack() {
  local stack=examples/profiler-stack targets options
  targets=$($stack/usable-gpu-targets.sh)
  options=("$stack/rocpack.toml" --gpu-targets "$targets" --work-dir "$work")
  export CCACHE_DISABLE=1
  table 'The example stack'
  measure 'cmake, one project after another' bash -ec "for project in register sdk decoder tools; do
    cmake -S $stack/\$project -B '$out/'\$project -G Ninja -DCMAKE_BUILD_TYPE=Release -DGPU_TARGETS='${targets// /;}' \\
      -DCMAKE_INSTALL_PREFIX='$out/prefix' -DCMAKE_PREFIX_PATH='$out/prefix'
    cmake --build '$out/'\$project --parallel $(nproc); cmake --install '$out/'\$project
  done"
  row 'build, cold' 'cmake, one project after another' '' rocpack build --no-test "${options[@]}"
  before=:
  row 'build, nothing changed' '' '' rocpack build --no-test "${options[@]}"
  row 'release --no-verify, nothing changed' '' '' rocpack release --no-verify "${options[@]}" --out "$out"
  # The first run of each engine prepares its roots, and is not the fastest.
  RUNS=2
  measure 'a new podman container for each scenario' rocpack verify "$out" --fresh --engine podman --isolate
  row verify 'a new podman container for each scenario' '' rocpack verify "$out" --fresh
}

# By default on a tree that has nothing to do with ROCm: the Rust toolchain, with its documentation.
suite_commands() {
  local packed=$bench/packed
  use_tree "${TREE:-$(rustc --print sysroot)}"
  rm -rf "$packed"
  out=$packed pack_command
  quietly "${pack[@]}" --format deb,rpm
  table "Other commands ($about_tree)"
  pack_row 'pack, all four formats' '' ''
  row plan '' '' rocpack plan --tree "$tree" --name rocm-bench --version 1.0.0
  row 'check TREE' '' '' rocpack check "$tree"
  tree=$packed
  measure 'dpkg-deb --contents' dpkg-deb --contents "$packed"/*.deb
  row 'inspect DEB' 'dpkg-deb --contents' '' rocpack inspect "$packed"/*.deb
  row 'diff DEB DEB' 'dpkg-deb --contents' '' rocpack diff "$packed"/*.deb "$packed"/*.deb
  row report 'dpkg-deb --contents' '' rocpack report "$packed" --out "$out/report.html"
  row 'check DEB' 'dpkg-deb --contents' '' rocpack check "$packed"/*.deb
  rm -r "$packed"
}
