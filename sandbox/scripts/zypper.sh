#!/bin/bash
# zypper. `manager.rs` lists the verbs.
# shellcheck source-path=SCRIPTDIR source=rpm.sh
source /rocpack/scripts/rpm.sh

options=(--non-interactive --reposd-dir "$STATE/repos")
skip_unknown=--ignore-unknown
rm -rf "$STATE/repos"
mkdir -p "$STATE/repos" "$STATE/fetched"
# A container image's own settings leave documentation out.
export ZYPP_CONF=/dev/null

add_repository() {
  printf '[%s]\nbaseurl=%s\npriority=%s\ntype=rpm-md\ngpgcheck=0\nautorefresh=1\n' "$@" >"$STATE/repos/$1.repo"
}

offer() { add_repository "rocpack-${local_repo##*/}" "dir:$local_repo" 1; }

offline() { zypper "${options[@]}" --cache-dir "$STATE/zypp" install --no-recommends --allow-unsigned-rpm "$@"; }

download() {
  local url file
  for file in /etc/zypp/repos.d/*; do cp "$file" "$STATE/repos"; done
  while read -r url; do add_repository "extra-$(cksum <<<"$url" | tr ' ' -)" "$url" 99; done <"$INPUT"
  # zypper gives up if there is no repository at all.
  printf '[empty]\nbaseurl=dir:%s\ntype=plaindir\n' "$(mktemp -d)" >"$STATE/repos/empty.repo"
  options+=(--gpg-auto-import-keys --cache-dir "$lists/zypp" --pkg-cache-dir "$STATE/fetched")
  zypper "${options[@]}" refresh || unreachable "zypper cannot read its repositories"
  resolve zypper "${options[@]}" install --no-recommends --download-only "$@"
  keep_downloads
}

verb_fetch() { download "$@"; }

verb_install() { transact offline --oldpackage "$@" "$deferred"/*.rpm; }

# To zypper, --force means "again"; it is --force-resolution that would break dependencies.
verb_reinstall() { transact offline --force "$@"; }

verb_change_architecture() { verb_reinstall "$@"; }

run_verb "$@"
