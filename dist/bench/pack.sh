# shellcheck shell=bash disable=SC2034,SC2154 # measure.sh sets and reads the variables
# The suites on `rocpack pack` with its default compression.

cold_rows() {
  peer_job 'native chain' native
  sized=1 pack_row 'All four formats, cold' 'native chain' 'speed >= 2.3 && size <= 1 && mb <= 512'
}

suite_pack() {
  local cold='All four formats, cold' original
  use_tree
  table "Packing ($about_tree)"
  cold_rows
  before=: pack_row 'Nothing changed' "$cold" ''

  original=$tree tree=$bench/changing
  rm -rf "$tree"
  cp -al "$original" "$tree" 2>/dev/null || cp -a --remove-destination "$original/." "$tree"
  pack_command
  before=add_small_file pack_row 'One small file added' "$cold" 'speed >= 4'
  before=change_largest_file pack_row 'One byte of the largest file changed' "$cold" 'speed >= 4'
  before=release_afresh version=1.0.1 date=1800000000 pack_row 'Only the version and the date changed' "$cold" 'speed >= 2.5'
  rm -r "$tree"
}

add_small_file() { mkdir -p "$tree/include"; echo "$RANDOM" >"$tree/include/added-$RANDOM.h"; }

change_largest_file() {
  local size file
  read -r size file < <(find "$tree" -type f -printf '%s %p\n' | sort -n | tail -1)
  # The file is a hard link into the original tree.
  cp -p "$file" "$file.copy"
  mv "$file.copy" "$file"
  printf '%b' "\\x$((RANDOM % 90 + 10))" | dd of="$file" bs=1 seek=$((size / 2)) conv=notrunc status=none
}

# Leaves a cache that knows version 1.0.0 alone.
release_afresh() {
  local pack
  clear_all
  version='' date='' pack_command
  quietly "${pack[@]}"
  clear_out
}

suite_formats() {
  local format
  use_tree
  table "Each format ($about_tree)"
  for format in deb rpm tgz; do
    peer_job "native $format" native $format
    sized=1 pack_row "${format^^} alone" "native $format" '' --format $format
    RUNS=1 peer_job "tuned CPack $format" cpack-tuned $format
    sized=1 compare "${format^^} alone" "tuned CPack $format"
  done
  pack_row 'All four formats' '' ''
  pack_row 'With no cache' 'All four formats' '' --cache-size 0
  RUNS=1 pack_row 'With one job' 'All four formats' '' --jobs 1
  # Debian 12's binaries suit none of the others, which does not change the work.
  pack_row 'For five distributions' 'All four formats' '' --allow distro-cannot-load \
    --distro ubuntu-22.04,ubuntu-24.04,debian-12,rhel-8,rhel-9
}

suite_memory() {
  use_tree
  table "Memory ($about_tree)"
  RUNS=1 pack_row '64 jobs' '' '' --jobs 64
  RUNS=1 pack_row '64 jobs, --max-memory 400MB' '64 jobs' 'mb <= 400' --jobs 64 --max-memory 400MB
}

suite_cpack() {
  use_tree
  table "CPack ($about_tree)"
  RUNS=1 peer_job CPack cpack
  sized=1 pack_row 'All four formats, cold' CPack ''
}

suite_cargo_deb() {
  PATH=$bench/tools/bin:$PATH
  [[ -x $bench/tools/bin/cargo-deb ]] || cargo install --quiet --locked --root "$bench/tools" cargo-deb
  use_tree
  table "$(cargo deb --version) ($about_tree)"
  RUNS=1 peer_job cargo-deb cargo-deb deb
  sized=1 pack_row 'DEB alone' cargo-deb '' --format deb
}

# The small tree's headers, split into short files and copied until there are enough.
suite_many() {
  local files folder many
  for files in 20000 200000; do
    many=$bench/many-$files
    if [[ ! -d $many ]]; then
      use_tree small
      rm -rf "$many.partial"
      find "$tree/include" -type f -print0 | sort -z | xargs -0 cat >"$bench/headers"
      for ((folder = 0; folder < files / 1000; folder++)); do
        mkdir -p "$many.partial/share/$folder"
        sed "s/hip/hip$folder/" "$bench/headers" >"$bench/variant"
        split -n 1000 -d "$bench/variant" "$many.partial/share/$folder/part"
      done
      mv "$many.partial" "$many"
    fi
    use_tree "$many"
    table "Many small files ($about_tree)"
    RUNS=1 cold_rows
    before=: pack_row 'Nothing changed' 'All four formats, cold' ''
  done
}
