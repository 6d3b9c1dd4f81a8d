# shellcheck shell=bash
# What dnf.sh and zypper.sh share, or leave to rpm itself. Each of them defines `download`, `options` and `skip_unknown`.
# shellcheck disable=SC2154
# shellcheck source-path=SCRIPTDIR source=manager.sh
source /rocpack/scripts/manager.sh

# rpm 6 refuses unsigned packages, and a release is verified before it is signed.
echo '%_pkgverify_level digest' >"$HOME/.rpmmacros"
# This plugin gives each scriptlet namespaces of its own, which a sandbox cannot make.
echo '%__transaction_unshare %{nil}' >>"$HOME/.rpmmacros"

installed() { rpm -qa --qf '%{NAME}\n' | grep -vx gpg-pubkey | sort -u; }

# rpm only warns when a script fails after the files are in place.
transact() {
  "$@" 2>&1 | tee "$STATE/transaction"
  local failure
  if failure=$(grep -m 1 'scriptlet failed' "$STATE/transaction"); then fail "${failure#warning: }"; fi
}

# Runs a download. If it fails for another reason than the packages' relations, the mirror or the tool is at fault.
resolve() {
  "$@" 2>&1 | tee "$STATE/resolved" && return
  # A system without repositories has none of the names.
  grep -q 'no enabled repositories' "$STATE/resolved" && exit "${status_if_unknown-1}"
  grep -qiE 'nothing provides|no provider|no match|not found in package names|conflict|problem' "$STATE/resolved" && exit 1
  unreachable "${1##*/} cannot download packages: $(tail -n 1 "$STATE/resolved")"
}

# Moves what was downloaded into the pool. Packages of the repository under test are left out.
keep_downloads() {
  local file
  while IFS= read -r file; do
    [[ -e ${local_repo-}/${file##*/} ]] && continue
    add_to_pool "$file" "${file##*/}"
    echo "${file##*/}" >>"$RESULT"
  done < <(find "$STATE/fetched" -name '*.rpm' | sort)
}

can_add() { rpm -U --test "$@"; }

add() { rpm -U "$@"; }

files_of() { rpm -ql "$@"; }

erase() { transact rpm -e "$@"; }

verb_fetch_all() { download "$@"; }

verb_fetch_any() {
  local name missing=()
  for name; do rpm -q --whatprovides "$name" >/dev/null || missing+=("$name"); done
  options+=("$skip_unknown") status_if_unknown=0
  # The managers fail if none of the names exists, and rpm always does.
  ((${#missing[@]} == 0)) || download rpm "${missing[@]}"
}

verb_relocate() {
  local file
  for file in "$deferred"/*.rpm; do not_applicable "${file##*/} depends on this release, and would not find it moved"; done
  for file in /rocpack/repo/current/rocpack-base*.rpm; do rpm -i "$file"; done
  transact rpm -i --prefix "$1" "${@:2}"
}

# Not every sandbox keeps owners. files.sh finds out, and has them compared.
verb_verify() {
  rpm -V --nouser --nogroup --nodeps "$@" | tee "$STATE/differences" ||
    fail "rpm -V reports a difference: $(head -n 1 "$STATE/differences")"
}
