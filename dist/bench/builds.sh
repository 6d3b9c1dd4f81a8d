# shellcheck shell=bash disable=SC2034,SC2154,SC2164 # measure.sh sets and reads the variables, and -e is set
# The suite on what tracing, confinement and --build-in cost.

suite_builds() {
  local folder=$bench/builds method part plain='CMake alone' unconfined='googletest, cold, not confined'
  rm -rf "$folder"
  mkdir "$folder"
  cd "$folder"
  export CCACHE_DISABLE=1
  table Builds

  printf '[[project]]\nname = "googletest"\nsource = "/usr/src/googletest"\nversion = "1"\n' >googletest.toml
  measure "$plain" bash -ec "cmake -S /usr/src/googletest -B '$work' -G Ninja -DCMAKE_BUILD_TYPE=Release
    cmake --build '$work' --parallel $(nproc); DESTDIR='$work/stage' cmake --install '$work'"
  row "$unconfined" "$plain" '' rocpack build googletest.toml --work-dir "$work" --confinement off
  for method in namespaces landlock; do
    row "Confined by $method" "$unconfined" 'speed >= 1 / 1.05' \
      rocpack build googletest.toml --work-dir "$work" --confinement $method
  done

  # Every file is installed, so every one is an input of the stage.
  mkdir -p large/data/{1..200}
  for part in large/data/*; do seq 100 | split -l 1 - "$part/"; done
  printf '%s\n' 'cmake_minimum_required(VERSION 3.16)' 'project(large VERSION 1 LANGUAGES C)' \
    'install(DIRECTORY data DESTINATION share)' >large/CMakeLists.txt
  printf '[[project]]\nname = "large"\n' >large.toml
  mkdir small
  printf 'cmake_minimum_required(VERSION 3.16)\nproject(small VERSION 1 LANGUAGES NONE)\n' >small/CMakeLists.txt
  printf '[[project]]\nname = "small"\n' >small.toml
  # The first run of each is the cold one, and is not the fastest.
  before=: RUNS=4
  row '20,000 source files, nothing changed' '' 'time < 1' rocpack build large.toml
  row 'Entering a cached debian-12' '' 'time < 2' rocpack build small.toml --build-in debian-12
  rm -rf "$folder"
}
