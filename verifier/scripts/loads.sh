#!/bin/bash
# Has the loader trace each file of the input, where each is followed by its interpreter or by nothing.
# No constructor runs. The result ends with the real path of every library that was found.
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

system_loader=$(LD_TRACE_LOADED_OBJECTS=1 /bin/sh | sed -n 's/^\t\(\/[^ ]*\) (0x.*/\1/p')
while IFS= read -rd '' file && IFS= read -rd '' loader; do
  echo "file $file"
  env -i LD_TRACE_LOADED_OBJECTS=1 LD_WARN=1 LD_BIND_NOW=1 "${loader:-$system_loader}" "$file" 2>&1 ||
    echo "refused"
done <"$INPUT" >"$RESULT"

sed -n 's/^\t.* => \(\/.*\) (0x.*)$/\1/p' "$RESULT" | sort -u >"$STATE/found"
xargs -rd '\n' realpath -m <"$STATE/found" >"$STATE/real"
paste "$STATE/found" "$STATE/real" | sed 's/^/real /' >>"$RESULT"
grep -E '^file |not found|undefined symbol|error|^env:' "$RESULT" | grep -B 1 -v '^file ' || true
