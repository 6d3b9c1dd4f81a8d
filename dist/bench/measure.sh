# shellcheck shell=bash disable=SC2034 # the suites use these variables
# Times jobs, and prints how they compare.

bench=$PWD/target/bench
out=$bench/out
work=$bench/work
mkdir -p "$bench"
declare -A seconds bytes peak

clear_out() { rm -rf "$out"; mkdir "$out"; }
clear_all() { clear_out; rm -rf "$work"; }

# use_tree [NAME_OR_FOLDER]: sets $tree, and $about_tree for a heading.
use_tree() {
  local name=${1:-${TREE:-medium}}
  case $name in
    small | medium | large) tree=$bench/$name; dist/corpus.sh "$name" "$tree" ;;
    *) tree=$(realpath -e "$name") ;;
  esac
  about_tree="${tree##*/}: $(find "$tree" -type f | wc -l) files, $(du -sm --apparent-size "$tree" | cut -f1) MiB"
}

quietly() { "$@" &>"$bench/log" || { cat "$bench/log" >&2; exit 1; }; }

# measure NAME COMMAND...: notes the command's best time, its peak memory and the size of $out.
# Each run follows $before, which by default removes the output and the work folder.
measure() {
  local name=$1 run best TIMEFORMAT='%3R %3U %3S' LC_NUMERIC=C
  shift
  : >"$bench/times"
  : >"$bench/peaks"
  for ((run = 0; run < ${RUNS:-3}; run++)); do
    ${before:-clear_all}
    # Every job starts with its input in the page cache.
    find ${tree:+"$tree"} "$out" -type f -exec cat {} + >/dev/null
    { time /usr/bin/time -qaf %M -o "$bench/peaks" "$@" &>"$bench/log"; } 2>>"$bench/times" ||
      { cat "$bench/log" >&2; exit 1; }
  done
  best=$(awk -v clock="${CLOCK:-wall}" '{ print clock == "cpu" ? $2 + $3 : $1 }' "$bench/times" | sort -g | sed -n 1p)
  seconds[$name]=$best
  peak[$name]=$(sort -n "$bench/peaks" | tail -1)
  # The records beside the packages, such as the bill of materials, are not what users download.
  bytes[$name]=$(du -sb --exclude="*.json*" "$out" | cut -f1)
}

table() {
  printf '\n### %s\n\n| Job | Time | Memory | Compared with | Its time | Speed | Size | Target |\n' "$1"
  echo '|---|--:|--:|---|--:|--:|--:|---|'
}

# compare NAME [PEER [TARGET]]: prints a row. TARGET is a condition in awk on `speed`, `size` (both as ratios
# to the peer's), `time` in seconds and `mb` of memory. Sizes are shown if $sized is set.
compare() {
  local name=$1 peer=${2:-} target=${3:-} other=${2:-$1}
  LC_ALL=C awk -v name="$name" -v peer="$peer" -v target="${target//||/or}" -v sized="${sized:-}" \
    -v time="${seconds[$name]}" -v peer_time="${seconds[$other]}" -v kib="${peak[$name]}" \
    -v bytes="${bytes[$name]}" -v peer_bytes="${bytes[$other]}" '
    function duration(s) { return sprintf(s < 0.1 ? "%.3f s" : s < 10 ? "%.2f s" : "%.1f s", s) }
    BEGIN {
      speed = peer_time / (time ? time : 0.001); size = bytes / (peer_bytes ? peer_bytes : 1); mb = kib * 1024 / 1e6
      gsub(/&&/, "and", target)
      printf "| %s | %s | %d MB | %s | %s | %s | %s | %s |\n", name, duration(time), mb, peer,
        peer ? duration(peer_time) : "", peer ? sprintf("%.2fx", speed) : "",
        sized ? sprintf("%.1f MB, %+.1f%%", bytes / 1e6, 100 * size - 100) : "",
        target ? target (('"${target:-1}"') ? ": met" : ": **missed**") : ""
    }'
}

# row NAME PEER TARGET COMMAND...: measures and compares.
row() { measure "$1" "${@:4}"; compare "$1" "$2" "$3"; }

# peer_job NAME PEER [FORMAT...]: measures one of the peers of dist/peers.sh on $tree.
peer_job() { measure "$1" dist/peers.sh "$2" "$tree" "$out" "${@:3}"; }

# Packs $tree. The date is fixed, as a release's is.
pack_command() {
  pack=(env "SOURCE_DATE_EPOCH=${date:-1700000000}" rocpack pack --tree "$tree" --name rocm-bench
        --version "${version:-1.0.0}" --out "$out" --work-dir "$work")
}

# pack_row NAME PEER TARGET [OPTION...]
pack_row() { pack_command; row "$1" "$2" "$3" "${pack[@]}" "${@:4}"; }
