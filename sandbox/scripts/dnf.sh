#!/bin/bash
# dnf. `manager.rs` lists the verbs.
# shellcheck source-path=SCRIPTDIR source=rpm.sh
source /rocpack/scripts/rpm.sh

options=(--assumeyes --setopt=install_weak_deps=False --setopt=tsflags=)

offer() { options+=(--repofrompath "rocpack,$shelf" --setopt=rocpack.{priority=1,gpgcheck=0}); }

offline() {
  dnf "${options[@]}" --noplugins --setopt=reposdir=/dev/null --setopt=cachedir="$STATE/dnf" "$@"
}

download() {
  local url number=0
  while read -r url; do
    options+=(--repofrompath "extra$((++number)),$url" --setopt="extra$number.gpgcheck=0")
  done <"$INPUT"
  options+=(--setopt=cachedir="$downloads/dnf" --setopt=rocpack.metadata_expire=0)
  mkdir -p "$STATE/fetched"
  dnf "${options[@]}" makecache || unreachable "dnf cannot read its repositories"
  dnf "${options[@]}" install --downloadonly --destdir "$STATE/fetched" "$@"
  keep_downloads
}

# dnf writes a pin as NAME-VERSION.
verb_fetch() { download "${@/=/-}"; }

# It fails if none of the names exists, and rpm always does.
verb_fetch_any() { download --setopt=strict=0 rpm "$@"; }

verb_install() { transact offline install "${@/=/-}" "$deferred"/*.rpm; }

verb_reinstall() { transact offline reinstall "${@/=/-}"; }

# `reinstall` looks for the installed architecture only.
verb_change_architecture() { transact offline distro-sync "${@%%=*}"; }

run_verb "$@"
