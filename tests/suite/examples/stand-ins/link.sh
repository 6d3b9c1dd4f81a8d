# shellcheck shell=bash disable=SC2016
# Makes ELF files that hold no code. Each function takes the file, and then the sonames that it needs.

mkdir stubs
cc -c -x c /dev/null -o stubs/empty.o

# An empty library stands in for each soname, so that this machine need not have it.
needs() {
  echo -Wl,--no-as-needed
  for soname; do
    [[ -e stubs/$soname ]] || ld -shared stubs/empty.o -soname "$soname" -o "stubs/$soname"
    echo "stubs/$soname"
  done
}

link_with() {
  local file=$1 run_path=$2 arguments
  mapfile -t arguments < <(needs "${@:4}")
  # shellcheck disable=SC2086
  cc $3 -o "$file" "-Wl,-rpath,$run_path" "${arguments[@]}"
}

library() {
  local name=${1##*/} folder=${1%/*} run_path='$ORIGIN'
  local soname
  soname=$(grep -o '^.*\.so\.[0-9]*' <<<"$name")
  case $1 in
    */lib/rocprofiler-sdk/*) run_path+=':$ORIGIN/..' ;;
    */lib/librocprof-sys*) run_path+=':$ORIGIN/rocprofiler-systems' ;;
  esac
  link_with "$1" "$run_path" "-shared -nostdlib stubs/empty.o -Wl,-soname,$soname" "${@:2}"
  [[ $name == "$soname" ]] || ln -s "$name" "$folder/$soname"
  ln -s "$soname" "$folder/${name%%.so*}.so"
}

program() {
  echo 'int main(void) { return 0; }' >stubs/main.c
  link_with "$1" '$ORIGIN/../lib:$ORIGIN/../lib/rocprofiler-systems' stubs/main.c "${@:2}"
}

# A module that any Python 3 can import. Its definition is laid out as the stable ABI has it.
module() {
  local name=${1##*/}
  name=${name%%.*}
  if [[ ! -e stubs/$name.o ]]; then
    cc -c -fPIC -x c - -o "stubs/$name.o" <<END
void *PyModuleDef_Init(void *);
static const void *definition[13] = { [0] = (void *)1, [5] = "$name" };
void *PyInit_$name(void) { return PyModuleDef_Init(definition); }
END
  fi
  link_with "$1" '$ORIGIN:$ORIGIN/../../..:$ORIGIN/../../../rocprofiler-sdk' "-shared -nostdlib stubs/$name.o" "${@:2}"
}
