#!/usr/bin/env bash
# Fills corpus/edit with small libraries from each linker, for the fuzzer to start from.
set -euo pipefail
corpus=$(dirname "$0")/corpus/edit
mkdir -p "$corpus"
lld=$(compgen -c ld.lld | sort -V | tail -n 1)

# A string table of over 8 KiB stays where it is, and its neighbours slide.
for length in 1 9000; do
  for linker in ld.bfd ld.gold "$lld" mold; do
    library=$corpus/$linker-$length
    echo "int puts(); int $(printf "f%0${length}d" 0)(void) { return puts(); }" | cc -w -xc - -fPIC -c -o "$library.o"
    "$linker" -shared -s --build-id -rpath /old -o "$library" "$library.o" "$(cc -print-file-name=libc.so.6)"
    rm "$library.o"
    "${lld/ld.lld/llvm-strip}" --strip-sections "$library" -o "$library-bare"
  done
done

# With many symbols and hardly any small table, a hash table shrinks.
for style in gnu sysv; do
  library=$corpus/many-$style
  seq -f 'char s%g;' 5000 | cc -xc - -fPIC -c -o "$library.o"
  "$lld" -shared -s --build-id --hash-style="$style" -rpath /old -o "$library" "$library.o"
  rm "$library.o"
done
