#!/bin/sh
{ # The shell reads up to the closing brace before it runs anything, so a copy that is cut short does nothing.
# values begin
name='' version='' subdir='' license='' sha256='' first_archive_line=1
# values end

usage() {
  printf '%s\n' "Installs $name $version." '' "Usage: $0 [OPTION]..." \
    '  --prefix=DIR      install in DIR (default: the current folder)' \
    "  --include-subdir  install in the folder $subdir below it" \
    '  --exclude-subdir  install in DIR itself' \
    '  --skip-license    accept the licence' \
    '  --help, --version' '' \
    'Any of the three options after --prefix turns off all questions.'
}

fail() {
  printf '%s: %s\n' "$0" "$1" >&2
  exit "${2:-1}"
}

ask() {
  printf '%s ' "$1"
  read -r answer || fail 'there is nobody to ask: pass --skip-license'
}

archive() {
  tail -n "+$first_archive_line" <"$0"
}

prefix=. interactive=yes use_subdir=no
while [ $# -gt 0 ]; do
  case $1 in
    --prefix=*) prefix=${1#*=} ;;
    --prefix) prefix=${2-}; [ $# -eq 1 ] || shift ;;
    --include-subdir) interactive=no use_subdir=yes ;;
    --exclude-subdir) interactive=no use_subdir=no ;;
    --skip-license) interactive=no ;;
    --help) usage; exit 0 ;;
    --version) printf '%s\n' "$name $version"; exit 0 ;;
    *) fail "unknown option $1 (try --help)" 2 ;;
  esac
  shift
done
case $prefix in
  '') fail '--prefix needs a folder' 2 ;;
  \~ | \~/*) prefix=$HOME${prefix#\~} ;; # Shells leave the tilde in --prefix=~/x alone.
  /*) ;;
  *) prefix=$PWD/$prefix ;;
esac
prefix=${prefix%/.}

for tool in tail sha256sum gzip tar; do
  command -v "$tool" >/dev/null || fail "$tool is needed: install it and try again"
done
[ "$(archive | sha256sum)" = "$sha256  -" ] || fail 'this file is damaged or incomplete: download it again'

if [ $interactive = yes ]; then
  if [ -n "$license" ]; then
    printf '%s\n\n' "$license"
    ask 'Do you accept the licence? [yN]'
    case $answer in [yY]*) ;; *) fail 'the licence was not accepted' ;; esac
  fi
  ask "Install in $prefix/$subdir, rather than in $prefix itself? [Yn]"
  case $answer in [nN]*) ;; *) use_subdir=yes ;; esac
fi
[ $use_subdir = no ] || prefix=$prefix/$subdir

mkdir -p "$prefix" || fail "cannot make $prefix"
# Left to itself, GNU tar replaces links to folders, and changes the modes of folders that are there already.
case $(tar --version 2>/dev/null) in
  *'GNU tar'*) set -- --keep-directory-symlink --no-overwrite-dir ;;
esac
# tar -C would read backslashes in the name as escapes.
archive | gzip -dc | (cd "$prefix" && tar "$@" -xpf -) || fail "cannot unpack into $prefix"
printf '%s\n' "Installed $name $version in $prefix"
exit 0
}
