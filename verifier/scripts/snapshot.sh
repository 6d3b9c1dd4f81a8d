#!/bin/bash
# Lists the file system, and then what has changed since: a line each, after `+` or `-`.
# The paths of the packages that were removed follow, after `=`.
#
#   snapshot.sh take | compare
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

need find
# What the package managers, the loader and the user database keep for themselves.
ignored=(
  /dev /proc /sys /run /tmp /rocpack /var/{cache,log,tmp,backups} /var/lib/{apt,dpkg,dnf,rpm,zypp,systemd,ucf,rhsm}
  /usr/lib/sysimage /usr/share/info/dir{,.old} /etc/{ld.so.cache,.pwd.lock} /etc/{passwd,group,shadow,gshadow}{,-}
)
# On the host, the session is a link into rocpack's cache.
if [[ -L /rocpack/session ]]; then ignored+=("$(realpath /rocpack/session/../..)"); fi
pruned=(-false)
for path in "${ignored[@]}"; do pruned+=(-o -path "$path"); done
list() {
  {
    find / -xdev \( "${pruned[@]}" \) -prune -o -type d -printf '%p\t%m %U:%G\n' -o -printf '%p\t%m %U:%G %s %l\n'
    # Settings are edited in place, perhaps to the same size. Reading all else would take too long.
    find /etc -xdev \( "${pruned[@]}" \) -prune -o -type f -exec cksum {} + | sed -E 's/^([0-9]+) [0-9]+ (.*)/\2\t\1/'
  } | LC_ALL=C sort
}

case $1 in
  take) list >"$STATE/snapshot" ;;
  compare)
    list | LC_ALL=C comm -3 "$STATE/snapshot" - | sed 's/^\t/+/; t; s/^/-/' >"$RESULT"
    if [[ -e $STATE/erased ]]; then sed 's/^/=/' "$STATE/erased" >>"$RESULT"; fi
    ;;
esac
