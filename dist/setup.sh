#!/usr/bin/env bash
# Installs the system packages that a make target needs. Does nothing if they are all there.
#
#   setup.sh demo|test|lint|bench|dist
set -euo pipefail

build=(build-essential)
demo=("${build[@]}" cmake ninja-build git pkgconf zlib1g-dev python3-dev environment-modules
      bubblewrap mmdebstrap fakechroot fakeroot uidmap debian-archive-keyring apt-utils createrepo-c rpm)
# The first that the distribution has. Older ones know fewer GPU targets, and the demo says which it takes.
clangs=("clang-22 lld-22 clang-tools-22 llvm-22 clang-tidy-22 libclang-rt-22-dev" "clang-19 lld-19 clang-tools-19 llvm-19 clang-tidy-19 libclang-rt-19-dev" "clang lld clang-tools llvm clang-tidy")
peers=(cmake rpm pigz zstd file patchelf)
test=("${demo[@]}" "${peers[@]}" googletest dnf gnupg lintian rpmlint xz-utils cpio libarchive-tools busybox dash
      elfutils mold gdb gcc-multilib ccache hipcc libamdhip64-dev librocrand1 zsh podman runc chromium python3-venv python3-jsonschema libpopt0 libxml2)

case ${1:-} in
  demo) packages=("${demo[@]}") ;;
  test) packages=("${test[@]}") ;;
  lint) packages=("${build[@]}" shellcheck) clangs=() ;;
  bench) packages=("${demo[@]}" "${peers[@]}" time podman runc) ;;
  dist) packages=("${build[@]}" dpkg-dev python3-venv) clangs=() ;;
  *) echo "usage: $0 demo|test|lint|bench|dist" >&2; exit 2 ;;
esac
if [[ $1 == test ]] && ! command -v docker >/dev/null; then
  packages+=(docker.io)
fi

if ! command -v cargo >/dev/null; then
  echo "setup: cargo is missing; install Rust 1.95 or later, for instance from https://rustup.rs" >&2
  exit 1
fi
if ! command -v apt-get >/dev/null; then
  echo "setup: this system has no apt. Install its equivalents of these Debian packages, then rerun make with SETUP=:" >&2
  echo "  ${packages[*]} ${clangs[0]:-}" >&2
  exit 1
fi

is_installed() { [[ $(dpkg-query -Wf '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }
is_available() { apt-cache show "$1" &>/dev/null; }
as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

find_missing() {
  local set package clang=()
  for set in "${clangs[@]}"; do
    read -ra clang <<<"$set"
    if is_installed "${clang[0]}" || is_available "${clang[0]}"; then break; fi
  done
  missing=()
  for package in "${packages[@]}" "${clang[@]}"; do
    is_installed "$package" || [[ " ${missing[*]} " == *" $package "* ]] || missing+=("$package")
  done
}

find_missing
((${#missing[@]})) || exit 0
# An unrelated repository that is out of reach must not stop the set-up; a missing package does, below.
as_root apt-get update -qq || true
find_missing
echo "setup: installing ${missing[*]}"
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
