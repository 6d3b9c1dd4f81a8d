# shellcheck shell=bash disable=SC2034,SC2154 # measure.sh sets and reads the variables
# The suite on rpath-fixer.

suite_rpath() {
  local run_path="\$ORIGIN:\$ORIGIN/../lib:\$ORIGIN/../lib/llvm/lib:\$ORIGIN/rocm_sysdeps/lib" before=copy_tree
  use_tree "${TREE:-large}"
  (cd "$tree" && find . -type f -exec sh -c 'for f; do patchelf --print-needed "$f" 2>/dev/null | grep -q . && echo "$f"; done; :' - {} +) |
    sed "s|^\.|$out|" >"$bench/elf-files"
  table "Run paths of $(wc -l <"$bench/elf-files") dynamic ELF files ($about_tree)"
  measure patchelf xargs -a "$bench/elf-files" -P "$(nproc)" -n 4 patchelf --set-rpath "$run_path"
  row '--set-rpath on every file' patchelf 'speed >= 50' xargs -a "$bench/elf-files" rpath-fixer --set-rpath "$run_path"
  row 'rpath-fixer DIR' patchelf 'speed >= 50' rpath-fixer "$out"
  RUNS=30 before=copy_small_file tree=''
  measure patchelf patchelf --set-rpath "$run_path" "$out/ls"
  row 'One small file' patchelf '' rpath-fixer --set-rpath "$run_path" "$out/ls"
}

copy_tree() { clear_out; cp -a "$tree/." "$out"; }
copy_small_file() { clear_out; cp /bin/ls "$out"; }
