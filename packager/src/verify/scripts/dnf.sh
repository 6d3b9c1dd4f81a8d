#!/bin/bash
# dnf. `manager.rs` lists the verbs.
# shellcheck source-path=SCRIPTDIR source=rpm.sh
source /rocpack/scripts/rpm.sh

options=(--assumeyes --setopt=install_weak_deps=False --setopt=tsflags=)

offer() {
  repo=/rocpack/repo/$1
  options+=(--repofrompath "rocpack,$repo" --setopt=rocpack.{priority=1,gpgcheck=0})
}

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

verb=$1
shift
case $verb in
  fetch | install | reinstall)
    offer "$1"
    shift
    set -- "${@/=/-}"
    ;;&
  fetch) download "$@" ;;
  fetch-any) download --setopt=strict=0 rpm "$@" ;;
  fetch-all) download "$@" ;;
  install) transact offline install "$@" "$deferred"/*.rpm ;;
  reinstall) transact offline reinstall "$@" ;;
  *) rpm_verb "$verb" "$@" ;;
esac
