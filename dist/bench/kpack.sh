# shellcheck shell=bash disable=SC2034,SC2154,SC2164 # measure.sh sets and reads the variables, and -e is set
# The suite on splitting, slicing and flattening TheRock's artifacts, on a small tree and a large one.

suite_kpack() {
  local name
  for name in ${TREE:-small large}; do (artifact_rows "$name"); done
}

artifact_rows() {
  local folder=$bench/kpack name slice
  use_tree "$1"
  name=${tree##*/}
  rm -rf "$folder"
  mkdir -p "$folder"
  cd "$folder"
  printf '%s\n' '[components.run]' 'extends = []' "'$name' = {}" >artifact.toml
  slice=(rocpack therock artifact --root-dir "${tree%/*}" --descriptor artifact.toml --artifact-name rocm run)
  quietly "${slice[@]}" rocm_run_generic
  quietly rocpack therock artifact-archive rocm_run_generic -o rocm.tar.zst
  table "TheRock's artifacts ($about_tree)"

  measure 'cp -a' cp -a "$tree" "$out"
  row artifact 'cp -a' 'speed >= 0.9' "${slice[@]}" "$out/rocm_run_generic"
  measure 'cp -al' cp -al "$tree" "$out"
  row copy 'cp -al' '' rocpack therock copy "$out" "$tree"
  measure find find "$tree"
  row list find '' rocpack therock list "$tree"

  tree=$folder
  row 'artifact-flatten, from a folder' 'cp -al' '' rocpack therock artifact-flatten rocm_run_generic -o "$out"
  # TheRock's script unpacks with this module.
  measure "zstd and Python's tarfile" sh -c \
    "zstd -dc rocm.tar.zst | python3 -c 'import sys, tarfile; tarfile.open(fileobj=sys.stdin.buffer, mode=\"r|\").extractall(\"$out\")'"
  row 'artifact-flatten, from an archive' "zstd and Python's tarfile" 'speed >= 2' \
    rocpack therock artifact-flatten rocm.tar.zst -o "$out"
  measure 'zstd -3 -T2' sh -c "tar -c rocm_run_generic | zstd -q3 -T2 -o '$out/a.tar.zst'"
  row split 'zstd -3 -T2' 'speed >= 1 / 1.5 && mb <= 256' \
    rocpack therock split --jobs 2 --artifact-dir rocm_run_generic --artifact-prefix rocm_run --output-dir "$out"
  rm -r "$folder"
}
