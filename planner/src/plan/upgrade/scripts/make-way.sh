# Earlier versions had something at these paths that dpkg cannot replace or remove by itself.
# What they did not ship there, and what has been edited, is kept as PATH.dpkg-bak.
has_line() { printf '%s\n' "$1" | grep -Fqx -e "$2"; }
type_of() {
  if [ -L ".$1" ]; then echo "link to $(readlink ".$1")"
  elif [ -d ".$1" ]; then echo folder
  elif has_line "$conffiles" "$1" && [ -f ".$1" ]; then echo conffile
  elif [ -f ".$1" ]; then echo file
  fi
}
is_edited() { [ "$(type_of "$1")" = conffile ] && ! has_line "$digests" "$(md5sum <".$1" | cut -c -32) $1"; }
make_way() {
  if [ "$(type_of "$1")" != "$2" ] || ! has_line "$shipped" "$1"; then return; fi
  tar --no-unquote -rf .{{ backup }} ".$1"
  printf '%s\n' "$shipped" | LC_ALL=C sort -r | while IFS= read -r file; do
    case $file in "$1" | "$1"/*) is_edited "$file" || rm -df ".$file" 2>/dev/null || true ;; esac
  done
  [ ! -e ".$1" ] || mv -vT --backup=numbered ".$1" ".$1.dpkg-bak"
}
if [ "$1" = install ] || [ "$1" = upgrade ]; then (
  cd "${DPKG_ROOT:-/}"
  shipped=$(dpkg-query -L {{ owners }} 2>/dev/null || true)
  digests=$(dpkg-query -W -f '${Conffiles}\n' {{ owners }} 2>/dev/null | sed -n 's/^ \(.*\) \([0-9a-f]\{32\}\).*/\2 \1/p')
  conffiles=$(printf '%s\n' "$digests" | cut -c 34-)
{%- for path in paths %}
  make_way {{ path }}
{%- endfor %}
) fi
