# shellcheck shell=bash
# What dnf.sh and zypper.sh leave to rpm itself.
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

downloads=/rocpack/downloads
deferred=/var/lib/rocpack/deferred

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
    [[ -e ${repo-}/${file##*/} ]] && continue
    mv "$file" "$downloads/pool/partial" && mv "$downloads/pool/partial" "$downloads/pool/${file##*/}"
    echo "${file##*/}" >>"$RESULT"
  done < <(find "$STATE/fetched" -name '*.rpm' | sort)
}

rpm_verb() {
  local verb=$1 files added
  shift
  case $verb in
    supply)
      files=("${@/#//rocpack/pool/}")
      if rpm -U --test "${files[@]}"; then
        rpm -U "${files[@]}"
      else
        mkdir -p "$deferred" && cp "${files[@]}" "$deferred"
      fi
      ;;
    relocate)
      for file in "$deferred"/*.rpm; do not_run "${file##*/} needs this release where it is meant to be"; done
      for file in /rocpack/repo/current/rocpack-base*.rpm; do rpm -i "$file"; done
      transact rpm -i --prefix "$1" "${@:2}"
      ;;
    verify)
      # Not every sandbox keeps owners. files.sh finds out, and has them compared.
      rpm -V --nouser --nogroup --nodeps "$@" | tee "$STATE/differences" ||
        fail "rpm -V objects: $(head -n 1 "$STATE/differences")"
      ;;
    mark) installed >"$STATE/installed" ;;
    remove)
      (($#)) || { mapfile -t added < <(installed | comm -13 "$STATE/installed" -) && set -- "${added[@]}"; }
      (($# == 0)) || transact rpm -e "$@"
      ;;
  esac
}
