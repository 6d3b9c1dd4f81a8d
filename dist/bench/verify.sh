# shellcheck shell=bash disable=SC2034,SC2154 # measure.sh sets and reads the variables
# The suites on `rocpack verify`.

# Exit status 1 is a verdict, and the corpus earns it: its CMake files still name Debian's folders.
# shellcheck disable=SC2016 # the inner shell expands it
verify=(sh -c 'rocpack verify "$@"; [ $? -le 1 ] && [ -s "$1/verification.json" ]' -)

# Unpacks each package of a folder once, in turn, with its own tool.
unpack_each() {
  local package
  for package in "$1"/*.{deb,rpm,tar.gz,sh}; do
    mkdir "$2/${package##*/}"
    cd "$2/${package##*/}" || return
    case $package in
      *.deb) dpkg-deb -x "$package" . ;;
      *.rpm) rpm2cpio "$package" | cpio -id --quiet ;;
      *.tar.gz) tar -xf "$package" ;;
      *.sh) sh "$package" --skip-license --prefix=. ;;
    esac
  done
}
export -f unpack_each

# pack_release FOLDER: packs $tree there, and makes it the input of the jobs that follow.
pack_release() {
  rm -rf "$1"
  out=$1 pack_command
  quietly "${pack[@]}" --split --cache-size 0
  tree=$1
}

suite_verify() {
  local whole release=$bench/release lean=$bench/lean first='Without CMake and pkg-config files'
  use_tree
  table "Verifying a split release in four formats ($about_tree)"
  whole=$tree tree=$lean
  rm -rf "$lean"
  cp -al "$whole" "$lean" 2>/dev/null || cp -a --remove-destination "$whole/." "$lean"
  find "$lean" ! -type d \( -name '*.cmake' -o -name '*.pc' \) -delete
  find "$lean" -xtype l -delete
  pack_release "$release"
  # This run prepares the roots and downloads the dependencies.
  quietly "${verify[@]}" "$release"
  RUNS=1
  measure 'unpacking each package' bash -ec "unpack_each '$release' '$out'"
  row "$first" 'unpacking each package' 'speed >= 1 / 1.2' "${verify[@]}" "$release" --fresh
  row 'Again, with nothing changed' "$first" 'speed >= 10' "${verify[@]}" "$release"

  tree=$whole
  pack_release "$release"
  quietly "${verify[@]}" "$release"
  if [[ -n ${BASELINE:-} ]]; then
    mkdir -p "$bench/baseline"
    ln -sf "$BASELINE" "$bench/baseline/rocpack"
    PATH=$bench/baseline:$PATH RUNS=2 measure 'the baseline' "${verify[@]}" "$release"
  fi
  row 'With those files' 'unpacking each package' '' "${verify[@]}" "$release" --fresh
  [[ -z ${BASELINE:-} ]] || compare 'With those files' 'the baseline' 'speed >= 3'
  rm -r "$release" "$lean"
}

suite_piuparts() {
  local folder=$bench/piuparts piuparts mirror
  rm -rf "$folder"
  mkdir -p "$folder"
  (cd "$folder" && quietly apt-get download tree)
  # shellcheck disable=SC2016 # apt expands it
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  piuparts=(piuparts --mirror "$mirror main" --distribution "$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)"
            --no-upgrade-test --tmpdir "$folder" "$folder"/tree_*.deb)
  export XDG_CACHE_HOME=$folder/cache
  RUNS=1
  table "Verifying Debian's tree"
  measure 'piuparts, cold' "${piuparts[@]}" --save "$folder/base.tar.gz"
  row Cold 'piuparts, cold' 'speed >= 1' rocpack verify "$folder"/tree_*.deb
  measure 'piuparts, with its saved root' "${piuparts[@]}" --basetgz "$folder/base.tar.gz"
  RUNS=3 row Warm 'piuparts, with its saved root' 'speed >= 8' rocpack verify "$folder"/tree_*.deb --fresh
  rm -rf "$folder"
}
