#!/bin/bash
# dnf 4 and 5. `manager.rs` lists the verbs.
# shellcheck source-path=SCRIPTDIR source=rpm.sh
source /rocpack/scripts/rpm.sh

dnf=$(command -v dnf5 || command -v dnf)
options=(--assumeyes --setopt=install_weak_deps=False --setopt=tsflags=)
skip_unknown=--setopt=strict=0

offer() { options+=(--repofrompath="rocpack,$local_repo" --setopt=rocpack.{priority=1,gpgcheck=0}); }

offline() {
  mkdir -p "$STATE/no-repos"
  "$dnf" "${options[@]}" --noplugins --setopt=reposdir="$STATE/no-repos" --setopt=cachedir="$STATE/dnf" "$@"
}

download() {
  local url number=0 into=(--downloadonly --destdir="$STATE/fetched")
  [[ $dnf != *5 ]] || into=(--store="$STATE/fetched")
  while read -r url; do
    options+=(--repofrompath="extra$((++number)),$url" --setopt="extra$number".{gpgcheck=0,skip_if_unavailable=0})
  done <"$INPUT"
  options+=(--setopt=cachedir="$lists/dnf" ${local_repo:+--setopt=rocpack.metadata_expire=0})
  mkdir -p "$STATE/fetched"
  "$dnf" "${options[@]}" makecache || unreachable "dnf cannot read its repositories"
  resolve "$dnf" "${options[@]}" install "${into[@]}" "$@"
  keep_downloads
}

# dnf writes a pin as NAME-VERSION.
verb_fetch() { download "${@/=/-}"; }

verb_install() { transact offline install "${@/=/-}" "$deferred"/*.rpm; }

verb_reinstall() { transact offline reinstall "${@/=/-}"; }

# `reinstall` looks for the installed architecture only.
verb_change_architecture() { transact offline distro-sync "${@%%=*}"; }

run_verb "$@"
