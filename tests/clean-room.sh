#!/usr/bin/env bash
# Releases the example stack and rocm-cmake for Debian 12 and 13, each built and verified in its own system. Then
# another user rebuilds that release from another folder. It runs as root, with rocpack on PATH.
#
#   clean-room.sh ROCM_CMAKE_SOURCE
set -euo pipefail
rocm_cmake=$(realpath "${1:?usage: clean-room.sh ROCM_CMAKE_SOURCE}")
scratch=$(mktemp -d /var/tmp/rocpack-clean-room-XXXXXX)
trap 'rm -rf "$scratch"' EXIT
chmod 755 "$scratch"
cp -r "$(dirname "$0")/../examples/profiler-stack" "$scratch/first"
cp -r "$rocm_cmake" "$scratch/first/rocm-cmake"
cp "$(command -v rocpack)" "$scratch"
cd "$scratch/first"

cat >stack.toml <<'END'
extends = "rocpack.toml"

[[project]]
name = "toyprof-sdk"
build-depends = ["clang", "clang-tools", "lld", "llvm"]

[[project]]
name = "rocm-cmake"
version = "0.14.0"
summary = "CMake modules of ROCm"
options.ROCM_DEP_ROCMCORE = false
test.run = false
END
rocpack release stack.toml --distro debian-12,debian-13 --build-in distro --format deb --gpu-targets gfx906,gfx90a

mkdir "$scratch/home"
tar -c --exclude .rocpack . | tar -xm -C "$scratch/home" --one-top-level=second
# This user has no subordinate ids, without which mmdebstrap cannot make a release with a newer glibc.
mkdir "$scratch/home/.cache"
cp -a "${XDG_CACHE_HOME:-$HOME/.cache}/rocpack" "$scratch/home/.cache"
chown -hR nobody "$scratch/home"
cd "$scratch/home"
runuser -u nobody -- env -u XDG_CACHE_HOME HOME="$PWD" "$scratch/rocpack" rebuild second/out --work-dir .
