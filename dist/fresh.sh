#!/usr/bin/env bash
# Runs a command as on a new machine: in a throwaway root of this machine's release that has only Rust and make.
#
#   fresh.sh [--with FILE] COMMAND...
#
# The command runs as root in a copy of the checkout's sources, where FILE is /usr/local/bin/NAME. The root shares
# this machine's network, Rust toolchain, mirrors, proxies and certificate authorities, and none of its packages.
# It is no sandbox: the command has root's full powers, which apt, bubblewrap and podman need between them.
set -euo pipefail
cd "$(dirname "$0")/.."

mounts=()
if [[ ${1:-} == --with ]]; then
  mounts+=(--ro-bind "$(realpath "$2")" "/usr/local/bin/${2##*/}")
  shift 2
fi
: "${1:?usage: fresh.sh [--with FILE] COMMAND...}"

as_root() { if ((EUID == 0)); then "$@"; else sudo --preserve-env "$@"; fi; }

# /tmp is often held in memory, and the tests need several GB.
work=$(mktemp -d "${TMPDIR:-/var/tmp}/rocpack-fresh-XXXXXX")
trap 'as_root rm -rf --one-file-system "$work"' EXIT
chmod 755 "$work"
root=$work/root

# The distribution's own repositories, without those of third parties, which could supply what setup.sh forgets.
suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
# shellcheck disable=SC2016 # apt expands these.
apt-get indextargets --no-release-info --format 'deb $(REPO_URI) $(RELEASE) $(COMPONENT)' |
  grep -E " $suite(-updates|-security)? main$" | sort -u >"$work/sources.list"
apt-config dump --no-empty Acquire::http Acquire::https Acquire::Check-Valid-Until Acquire::Check-Date >"$work/apt.conf"

echo "fresh: making a minimal $suite root in $root"
as_root mmdebstrap --quiet --variant=apt --include=make,ca-certificates --dpkgopt=force-unsafe-io \
  --aptopt="$work/apt.conf" --aptopt='APT::Sandbox::User "root"' "$suite" "$root" "$work/sources.list"

cargo_home=${CARGO_HOME:-$HOME/.cargo}
for path in /etc/{hosts,resolv.conf,pip.conf} /usr/local/share/ca-certificates; do
  if [[ -e $path ]]; then as_root cp -rLT --remove-destination "$path" "$root$path"; fi
done
as_root chroot "$root" update-ca-certificates &>/dev/null
mounts+=(--ro-bind "$(rustc --print sysroot)" /opt/rust --ro-bind-try "$cargo_home/config.toml" /root/.cargo/config.toml)

as_root mkdir "$root/rocpack"
git ls-files -z --cached --others --exclude-standard | tar -c --null --ignore-failed-read -T - |
  as_root tar -x --no-same-owner -C "$root/rocpack"

environment=(--clearenv --setenv HOME /root --setenv PATH /opt/rust/bin:/usr/local/bin:/usr/sbin:/usr/bin)
for name in $(compgen -e | grep -iE '^((https?|no)_proxy|CARGO_(HTTP|NET|REGISTRIES)_.*|PIP_INDEX_URL|DEBIAN_MIRROR)$'); do
  environment+=(--setenv "$name" "${!name}")
done

# Not chroot, inside which the kernel refuses the namespaces that `rocpack verify` makes.
# Nor may they mount a /proc of their own if parts of this one are hidden, as they are with bwrap's --proc.
as_root unshare --pid --mount-proc --kill-child \
  bwrap --bind "$root" / --dev-bind /dev /dev --bind /sys /sys --bind /proc /proc --cap-add ALL \
  "${mounts[@]}" "${environment[@]}" --chdir /rocpack "$@"
