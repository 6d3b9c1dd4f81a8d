# shellcheck shell=bash
# What dnf.sh and zypper.sh share, or leave to rpm itself. Each of them defines `download`.
# shellcheck source-path=SCRIPTDIR source=manager.sh
source /rocpack/scripts/manager.sh

installed() { rpm -qa --qf '%{NAME}\n' | grep -vx gpg-pubkey | sort -u; }

# rpm only warns when a script fails after the files are in place.
transact() {
  "$@" 2>&1 | tee "$STATE/transaction"
  local failure
  if failure=$(grep -m 1 'scriptlet failed' "$STATE/transaction"); then fail "${failure#warning: }"; fi
}

# Moves what was downloaded into the pool. Packages of the repository under test are not supplies.
keep_downloads() {
  local file
  mkdir -p "$downloads/pool"
  while IFS= read -r file; do
    [[ -e ${shelf-}/${file##*/} ]] && continue
    add_to_pool "$file" "${file##*/}"
    echo "${file##*/}" >>"$RESULT"
  done < <(find "$STATE/fetched" -name '*.rpm' | sort)
}

can_add() { rpm -U --test "$@"; }

add() { rpm -U "$@"; }

files_of() { rpm -ql "$@"; }

erase() { transact rpm -e "$@"; }

verb_fetch_all() { download "$@"; }

verb_relocate() {
  local file
  for file in "$deferred"/*.rpm; do not_run "${file##*/} needs this release where it is meant to be"; done
  for file in /rocpack/repo/current/rocpack-base*.rpm; do rpm -i "$file"; done
  transact rpm -i --prefix "$1" "${@:2}"
}

# Not every sandbox keeps owners. files.sh finds out, and has them compared.
verb_verify() {
  rpm -V --nouser --nogroup --nodeps "$@" | tee "$STATE/differences" ||
    fail "rpm -V objects: $(head -n 1 "$STATE/differences")"
}
