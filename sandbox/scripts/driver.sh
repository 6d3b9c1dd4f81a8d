#!/bin/bash
# Runs the steps of a session in order. `session.rs` describes the files.
#
#   driver.sh [shell]
set -u
session=/rocpack/session
mapfile -d '' -t variables <"$session/environment"
export "${variables[@]}"
umask 022
rm -rf "$STATE"
mkdir -p "$HOME" "$STATE"
cd "$STATE" || exit
[[ -s /etc/hosts ]] || echo "127.0.0.1 localhost" >/etc/hosts

# `timeout` gives a step a process group of its own, which a signal to ours would miss.
trap 'kill $! 2>/dev/null; wait; exit 143' TERM

stopped=0
for file in "$session"/*.step; do
  step=${file%.step}
  mapfile -d '' -t words <"$file"
  role=${words[0]} limit=${words[1]} script=${words[2]}
  if ((stopped)) && [[ $role != cleanup ]]; then continue; fi
  started=$(date +%s%3N)
  INPUT=$step.input RESULT=$step.result timeout --kill-after=5 "$limit" \
    bash "/rocpack/scripts/$script.sh" "${words[@]:3}" </dev/null >"$step.log" 2>&1 &
  wait $!
  status=$?
  echo "$status $(($(date +%s%3N) - started))" >"$step.status"
  if ((status)) && [[ $role == required ]]; then stopped=3; fi
done

if [[ ${1-} == shell ]]; then PS1='(rocpack) \w # ' bash --norc -i; fi
# A Docker daemon writes as the real root, and the user must be able to clean up.
chown -R --reference="$session" "$session"
for folder in /rocpack/{lists,pool}; do
  if [[ -w $folder ]]; then chown -R --reference="$session" "$folder/."; fi
done
exit "$stopped"
