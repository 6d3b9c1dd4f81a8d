# Earlier versions had folders here, and dpkg never replaces a folder by a link.
# What others have put into one is kept as PATH.dpkg-bak, and stays within reach through the link.
replace_folder() {
  if [ -L "$1" ] || [ ! -d "$1" ]; then return; fi
  find "$1" -depth -type d -empty -delete
  if [ -e "$1" ]; then
    mv -vT --backup=numbered "$1" "$1.dpkg-bak"
    ln -sT -- "$2" "$1"
    [ ! -d "$1" ] || cp -dRln "$1.dpkg-bak/." "$1/" || true
  else
    ln -sT -- "$2" "$1"
  fi
}
if [ "$1" = configure ]; then
{%- for link in links %}
  replace_folder "${DPKG_ROOT-}"{{ link }}
{%- endfor %}
fi
