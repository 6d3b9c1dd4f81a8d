#!/usr/bin/env bash
# Lays out real ROCm binaries, from Debian 12's packages, as an install tree. Does nothing if DIR exists.
#
#   corpus.sh small|medium|large DIR
#
#   small   22 MiB: the HIP and HSA runtimes, their headers, rocminfo and rocm-smi
#   medium  726 MiB: also comgr, LLVM, the device libraries and rocRAND's fat binaries
#   large   1.9 GiB: also rocSPARSE, one library of 1.3 GB
set -euo pipefail

small=(libamdhip64-5 libamdhip64-dev libhsa-runtime64-1 libhsa-runtime-dev libhsakmt1 libhsakmt-dev
       rocminfo rocm-smi librocm-smi64-1 librocm-smi-dev rocm-cmake)
medium=(libamd-comgr2 libamd-comgr-dev librocrand1 librocrand-dev libhiprand1 libhiprand-dev librocprim-dev
        rocm-device-libs hipcc libllvm15 llvm-15 llvm-15-dev libclang-cpp15 clang-15 lld-15 libclang-common-15-dev)
large=(librocsparse0 librocsparse-dev libhipsparse0 libhipsparse-dev)

case $#:${1:-} in
  2:small) packages=("${small[@]}") ;;
  2:medium) packages=("${small[@]}" "${medium[@]}") ;;
  2:large) packages=("${small[@]}" "${medium[@]}" "${large[@]}") ;;
  *) echo "usage: $0 small|medium|large DIR" >&2; exit 2 ;;
esac
tree=$(realpath -m "$2")
[[ -e $tree ]] && exit 0

mkdir -p "$(dirname "$tree")"
work=$(mktemp -d "$tree.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"
if ! apt-get download -qq "${packages[@]}" 2>download.log; then
  cat download.log >&2
  echo "corpus: these packages are Debian 12's; there, run 'apt-get update' first" >&2
  exit 1
fi
for deb in *.deb; do dpkg-deb -x "$deb" root; done

# Moves the contents of root/usr/$1, if there is such a folder, into tree/$2.
move() {
  [[ -d root/usr/$1 ]] || return 0
  mkdir -p "tree/$2"
  cp -al --remove-destination "root/usr/$1/." "tree/$2/"
  rm -r "root/usr/$1"
}

move lib/llvm-15 lib/llvm
if [[ -d tree/lib/llvm ]]; then
  rm -rf tree/lib/llvm/{build,include/llvm,include/llvm-c,lib/libLLVM-15.so.1}
  move include/llvm-15 lib/llvm/include
  move include/llvm-c-15 lib/llvm/include
  mv root/usr/lib/x86_64-linux-gnu/libLLVM-15.so.1 tree/lib/llvm/lib/
  ln -s lib/llvm tree/llvm
fi
move lib/x86_64-linux-gnu lib
for folder in bin include lib libexec share; do move "$folder" "$folder"; done
find tree -type l \( -xtype l -o -lname '/*' \) -delete
mv -T tree "$tree" || [[ -d $tree ]]
