#!/usr/bin/env bash
# Fills corpus/ with small valid inputs, made by the real tools, for the fuzzer to start from.
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/..")
corpus=$checkout/fuzz/corpus
mkdir -p "$corpus"/{archive,config,gpu_bundle,manifest,package}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

mkdir -p root/opt/d/bin
echo demo >root/opt/d/bin/a
ln root/opt/d/bin/{a,b}
ln -s "$(printf 'n%.0s' {1..110})" root/opt/d/link
for format in gnu pax; do tar --format=$format -b 1 -C root -cf "$corpus/archive/$format" .; done
for end in gz xz zst; do tar -C root -caf "$corpus/package/tar.$end" .; done
printf '#!/bin/sh\n# rocpack-stgz: {"name":"d","version":"1","prefix":"/opt/d"}\n' |
  cat - "$corpus/package/tar.gz" >"$corpus/package/stgz"

printf '%s\n' 'Name: d' 'Version: 1' 'Release: 1' 'Summary: d' 'License: MIT' 'Requires: (a or b > 1)' \
  %description %install "cp -a $work/root/opt %{buildroot}" %files /opt/d >d.spec
rpmbuild --quiet -bb d.spec -D "_topdir $work" -D "_dbpath $work/db" -D '_binary_payload w.ufdio'
# The digests of the header (tags 269 and 273) and the payload (5092) are renamed, or they would refuse every change.
perl -0777 -pe 's/\0\0\x01[\x0d\x11](?=\0\0\0\x06)|\0\0\x13\xe4(?=\0\0\0\x08)/\0\0\x7f\0/g' RPMS/*/*.rpm >"$corpus/package/rpm"

mkdir -m 755 root/DEBIAN
printf '%s\n' 'Package: d1' 'Version: 1:1-1' 'Architecture: all' 'Maintainer: m' 'Depends: aa (>= 1) | bb' \
  'Description: d' ' more' >root/DEBIAN/control
dpkg-deb -Znone -b root "$corpus/package/deb"

# shellcheck disable=SC2016 # The variable is CMake's.
printf '%s\n' 'if(A) # c' 'set_target_properties(t PROPERTIES INTERFACE_A "/opt/rocm/a;$<X:/build/b/c>" [=[x]=])' \
  'endif()' 'macro(m)' 'set(a "/usr/st age/${b}")' 'endmacro()' 'prefix=/opt/rocm' 'Libs: -L/usr/lib' >"$corpus/config/both"

cp "$checkout"/manifests/*.toml "$checkout"/examples/profiler-stack/rocpack.toml "$corpus/manifest"

bundler=$(compgen -c clang-offload-bundler | sort -V | tail -n 1)
echo code >code
bundle=("$bundler" -type=o -targets=hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+ -input=code)
"${bundle[@]}" -output="$corpus/gpu_bundle/plain"
"${bundle[@]}" -compress -output="$corpus/gpu_bundle/compressed"
cc -shared -nostdlib -Wl,-N,-s -xc /dev/null -o host
for kind in plain compressed; do
  objcopy --add-section .hip_fatbin="$corpus/gpu_bundle/$kind" host "$corpus/gpu_bundle/host-$kind"
done
ar rc "$corpus/gpu_bundle/static" "$corpus/gpu_bundle/host-plain"
