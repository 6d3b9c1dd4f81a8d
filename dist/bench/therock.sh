# shellcheck shell=bash disable=SC2034,SC2154,SC2164 # measure.sh sets and reads the variables, and -e is set
# The suite on `rocpack therock`.

suite_therock() {
  local folder=$bench/therock artifact name
  use_tree
  name=${tree##*/}
  rm -rf "$folder"
  mkdir -p "$folder/archives"
  cd "$folder"
  printf '%s\n' "[components.lib.'$name']" "[components.dev.'$name']" '[components.dbg]' 'extends = "lib"' \
    '[components.run]' 'extends = "dev"' "'$name' = {}" >artifact.toml
  quietly rocpack therock artifact --root-dir "${tree%/*}" --descriptor artifact.toml --artifact-name rocm \
    lib artifacts/rocm_lib_generic dev artifacts/rocm_dev_generic run artifacts/rocm_run_generic
  for artifact in artifacts/*; do
    quietly rocpack therock artifact-archive "$artifact" -o "archives/${artifact##*/}.tar.zst"
  done
  tree=$folder sized=1
  table "TheRock's commands ($about_tree)"
  measure 'tar, zstd -T0 and sha256sum' sh -c "tar -c artifacts | zstd -qT0 -o '$out/a.tar.zst' && sha256sum '$out/a.tar.zst'"
  row 'artifact-archive, with its hash' 'tar, zstd -T0 and sha256sum' '' \
    rocpack therock artifact-archive artifacts/* -o "$out/a.tar.zst" --compression-type zstd --hash-file "$out/a.sha256sum"
  before=clear_flat measure 'unpacking, then tar and pigz' sh -c \
    "for a in archives/*.zst; do tar -C flat --strip-components=1 -xf \$a; done; tar -C flat -c . | pigz >'$out/a.tar.gz'"
  row 'dist from archives' 'unpacking, then tar and pigz' '' \
    rocpack therock dist archives --family gfx90a --version 5.2.3 --out "$out"
  rm -r "$folder"
}

clear_flat() { clear_out; rm -rf flat; mkdir flat; }
