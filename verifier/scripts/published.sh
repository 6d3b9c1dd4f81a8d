# shellcheck shell=bash
# What published-deb.sh and published-rpm.sh share. They download packages, and what those need of the same
# repository, into /rocpack/pool. Without a KEY no signature is checked. If there is no repository, they say `absent`.
#
#   published-FORMAT.sh URL SUITE KEY required|optional NAME...
# shellcheck source-path=SCRIPTDIR source=common.sh disable=SC2034
source /rocpack/scripts/common.sh

url=$1 suite=$2 key=${3:+/rocpack/pool/$3} if_missing=$4 names=("${@:5}")
log=$STATE/log

logged() { "$@" 2>&1 | tee "$log"; }

# blame WHAT ABSENT: ends with the reason why the last logged command failed. The pattern ABSENT means no repository.
blame() {
  local line
  said() { line=$(grep -m 1 -iE "$1" "$log"); }
  if said "could(n.t| not) (connect|resolve)|failed to connect|connection (refused|reset|failed|timed)|temporary failure|certificate|(code:?|  ) ?50[0-9]"; then
    unreachable "$1: $line"
  elif said 'signature verification (error|failed)|is unsigned'; then
    bad_signature "$1: $line"
  elif [[ ${2-} ]] && said "$2"; then
    echo absent >"$RESULT"
    exit 0
  elif said 'NO_PUBKEY|BADSIG|KEYSIG|missing key|not signed|unsigned|signature|unknown key'; then
    bad_signature "$1: $line"
  fi
  said 'expired|mismatch|unexpected size|404|checksum|digest|not found|inconsistent' || line=$(tail -n 1 "$log")
  bad_repository "$1: $line"
}

# Keeps those of the names that are lines of the file `available`.
choose_names() {
  local name found=()
  for name in "${names[@]}"; do
    if grep -qxF -e "$name" "$STATE/available"; then
      found+=("$name")
    elif [[ $if_missing == required ]]; then
      bad_repository "the repository has no package $name"
    fi
  done
  ((${#found[@]})) || exit 0
  names=("${found[@]}")
}
