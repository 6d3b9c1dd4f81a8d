#!/bin/bash
# Loads a modulefile or sources a script, which must lead into the prefix and to no missing folder elsewhere.
#
#   environment.sh PREFIX module FOLDER NAME | PREFIX source FILE
# shellcheck source-path=SCRIPTDIR source=common.sh
source /rocpack/scripts/common.sh

prefix=$(realpath "$1")
paths() { env -0 | grep -zEv '^(_|PWD|OLDPWD|MODULE|__MODULE|BASH_FUNC|MANPATH)' | cut -zd= -f2- | tr ':\0' '\n' | sort -u; }
before=$(paths)
if [[ $2 == module ]]; then
  subject="the module $4"
  load_module "$3" "$4"
else
  subject=$3
  set +eu
  trap 'fail "sourcing $subject ends the shell"' EXIT
  # shellcheck source=/dev/null
  source "$3" ""
  status=$?
  trap - EXIT
  set -eu
  ((status == 0)) || fail "sourcing $subject fails"
fi

leads_inside=
while IFS= read -r path; do
  [[ $path == /* ]] || continue
  echo "adds $path"
  if [[ $(realpath -m "$path")/ == "${prefix%/}"/* ]]; then
    leads_inside=yes
  elif [[ ! -e $path ]]; then
    fail "$subject names $path, which does not exist"
  fi
done < <(comm -13 <(echo "$before") <(paths))
[[ $leads_inside ]] || fail "$subject sets nothing that leads into $prefix"
