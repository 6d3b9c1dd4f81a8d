# shellcheck shell=bash disable=SC2034,SC2154 # measure.sh sets and reads the variables
# The suites on `--compression`: time, size, and the time that users then spend unpacking.

# unpacking NAME: times dpkg-deb on the DEB that is in $out, without the disk.
unpacking() { before=: measure "$1" sh -c "dpkg-deb --fsys-tarfile '$out'/*.deb >/dev/null"; }

# Leaves out the records beside the DEB.
deb_size() { bytes[$1]=$(stat -c %s "$out"/*.deb); }

suite_zstd() {
  local level own peer
  use_tree
  table "A DEB at each zstd level ($about_tree)"
  tar -C "$tree" --sort=name -cf "$bench/tree.tar" .
  peer_job 'dpkg-deb -Zzstd' native deb
  unpacking "Unpacking dpkg-deb's"
  pack_command
  for level in ${LEVELS:-1 2 3 6 9}; do
    own=zstd:$level peer="zstd -$level --long=27"
    ((level < 9)) || RUNS=1
    tree=$bench/tree.tar measure "$peer" zstd -q "-$level" --long=27 -T0 "$bench/tree.tar" -o "$out/tree.tar.zst"
    measure "$own" "${pack[@]}" --format deb --compression "$own"
    deb_size "$own"
    sized=1 compare "$own" "$peer" '(speed >= 1 || size <= 1) && mb <= 512'
    unpacking "Unpacking $own"
    compare "Unpacking $own" "Unpacking dpkg-deb's"
  done
  rm "$bench/tree.tar"
}

suite_xz() {
  RUNS=1
  use_tree
  table "A small DEB ($about_tree)"
  peer_job 'dpkg-deb -Zxz' dpkg-xz
  unpacking "Unpacking dpkg-deb's"
  pack_command
  measure small "${pack[@]}" --format deb --compression small
  deb_size small
  sized=1 compare small 'dpkg-deb -Zxz' 'speed >= 2 && size <= 1.05 && mb <= 1000'
  unpacking 'Unpacking small'
  compare 'Unpacking small' "Unpacking dpkg-deb's"
}
