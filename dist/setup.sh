#!/usr/bin/env bash
# Installs the system packages that a make target needs. Does nothing if they are all there.
#
#   setup.sh demo|test|test-slow|gallery|fresh|lint|bench|dist
set -euo pipefail

build=(build-essential git)
demo=("${build[@]}" cmake ninja-build pkgconf zlib1g-dev python3-dev
      bubblewrap mmdebstrap fakechroot fakeroot uidmap debian-archive-keyring createrepo-c)
peers=(rpm pigz zstd file patchelf podman runc)
judges=(time libcap2-bin apt-utils dnf zypper strace rsync gnupg lintian rpmlint xz-utils cpio libarchive-tools busybox dash zsh elfutils gdb chromium
        llvm environment-modules python3-jsonschema python3-msgpack python3-zstandard python3-venv)
subjects=(googletest mold gcc-multilib ccache sccache hipcc libamdhip64-dev librocrand1 libpopt0 libxml2)
# What the gallery's projects build with. ROCm's runtime needs a clang older than 20, and roctracer looks for HIP.
gallery=(libdrm-dev libnuma-dev libelf-dev libfmt-dev libcmocka-dev xxd hipcc libamdhip64-dev
         clang-19 clang-tools-19 lld-19 llvm-19-dev libclang-19-dev)
# `@` stands for the version of clang.
clang=(clang@ clang-tools@ lld@ llvm@)

case ${1:-} in
  demo) packages=("${demo[@]}" "${clang[@]}") ;;
  test | test-slow)
    packages=("${demo[@]}" "${clang[@]}" "${peers[@]}" "${judges[@]}" "${subjects[@]}"
              clang-tidy@ libclang-rt@-dev) ;;
  gallery) packages=("${demo[@]}" "${peers[@]}" "${gallery[@]}") ;;
  fresh) packages=(git mmdebstrap bubblewrap) ;;
  lint) packages=("${build[@]}" shellcheck node-typescript mypy) ;;
  bench) packages=("${demo[@]}" "${clang[@]}" "${peers[@]}" googletest time cpio piuparts python3-venv) ;;
  dist) packages=("${build[@]}") ;;
  *) echo "usage: $0 demo|test|test-slow|gallery|fresh|lint|bench|dist" >&2; exit 2 ;;
esac
if [[ $1 == test* ]] && ! command -v docker >/dev/null; then
  packages+=(docker.io)
fi

if ! command -v cargo >/dev/null; then
  echo "setup: cargo is missing; install Rust 1.95 or later, for instance from https://rustup.rs" >&2
  exit 1
fi
if [[ $1 == test-slow ]] && ! command -v micromamba >/dev/null; then
  echo "setup: micromamba is missing, and Debian 12 has no package of it; see https://mamba.readthedocs.io" >&2
  exit 1
fi
if ! command -v apt-get >/dev/null; then
  echo "setup: this system has no apt. Install its equivalents of these Debian packages, then rerun make with SETUP=:" >&2
  echo "  ${packages[*]//@/}" >&2
  exit 1
fi

is_installed() { [[ $(dpkg-query -Wf '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }
is_available() { apt-cache show "$1" &>/dev/null; }
as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

# Takes the newest clang that the distribution has. Older ones know fewer GPU targets, and the demo says so.
find_missing() {
  local version package
  for version in -22 -19 ''; do
    if is_installed "clang$version" || is_available "clang$version"; then break; fi
  done
  missing=()
  for package in "${packages[@]//@/$version}"; do
    is_installed "$package" || missing+=("$package")
  done
}

find_missing
if ((${#missing[@]})); then
  # An unrelated repository that is out of reach must not stop the set-up; a missing package does, below.
  as_root apt-get update -qq || true
  find_missing
  echo "setup: installing ${missing[*]}"
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
fi

tools=$(realpath "$(dirname "$0")/..")/target/tools
from_pypi=(spdx-tools in-toto-attestation auditwheel twine uv wheel)
if [[ $1 == test* || $1 == bench ]] && [[ $(cat "$tools/python/installed" 2>/dev/null) != "${from_pypi[*]}" ]]; then
  echo "setup: installing ${from_pypi[*]} from PyPI into $tools/python"
  /usr/bin/python3 -m venv "$tools/python"
  "$tools/python/bin/pip" install --quiet "${from_pypi[@]}"
  echo "${from_pypi[*]}" >"$tools/python/installed"
fi
