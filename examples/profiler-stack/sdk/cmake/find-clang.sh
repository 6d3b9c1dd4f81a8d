#!/bin/sh
# Prints the path of the newest clang on PATH.
for version in $(seq -f -%g 30 -1 14) ''; do
  command -v "clang$version" && exit 0
done
echo "the example's GPU kernels need clang and lld, version 14 or newer" >&2
exit 1
