# shellcheck shell=bash disable=SC2034,SC2154 # measure.sh sets and reads the variables
# The suite on wheels. The peer packs the very files that rocpack's wheel holds.

suite_wheel() {
  local python=$PWD/target/tools/python/bin/python unpacked=$bench/unpacked
  use_tree
  table "Wheels ($about_tree)"
  clear_all
  pack_command
  quietly "${pack[@]}" --format wheel
  rm -rf "$unpacked"
  quietly "$python" -m wheel unpack --dest "$unpacked" "$out"/*.whl
  tree=$unpacked RUNS=1 measure 'wheel pack' "$python" -m wheel pack --dest-dir "$out" "$unpacked"/*
  rm -r "$unpacked"
  sized=1 pack_row 'A wheel' 'wheel pack' 'speed >= 3 && size <= 1.03 && mb <= 512' --format wheel
  pack_row 'A wheel and a TGZ' 'A wheel' '' --format wheel,tgz
}
