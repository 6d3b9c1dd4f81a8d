#!/bin/sh
# Prints those of the manifest's GPU targets that the installed clang knows, for --gpu-targets.
set -eu
here=$(dirname "$0")
clang=$(sh "$here/sdk/cmake/find-clang.sh")
known=$("$clang" --target=amdgcn-amd-amdhsa -nogpulib -print-supported-cpus 2>&1)
wanted=$(sed -n 's/^gpu-targets = "\(.*\)"/\1/p' "$here/rocpack.toml")

usable='' unknown=''
for target in $wanted; do
  if echo "$known" | grep -qw "$target"; then usable="$usable $target"; else unknown="$unknown $target"; fi
done
if [ -n "$unknown" ]; then
  echo "note: $clang does not know$unknown, so the example is built for$usable only" >&2
fi
echo "${usable# }"
