#!/bin/bash
# Starts rocpack in a build system. `clean_room/visit.rs` writes the session's files.
set -u
mapfile -d '' -t variables </rocpack/session/environment
export "${variables[@]}"
umask 022
mkdir -p "$HOME"
cd /rocpack/work || exit
bash "$ROCPACK_PROGRAM" "$@" </dev/null >/rocpack/session/result.json
status=$?
# A Docker daemon writes as the real root, and the user must be able to clean up.
if [[ ! -O /rocpack/session ]]; then chown -R --reference=/rocpack/session /rocpack/{session,work,ccache}/.; fi
exit "$status"
