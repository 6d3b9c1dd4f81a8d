# Ends the diversions that have kept dpkg from deleting links.
if [ "$1" {{ condition }} ]; then
  LC_ALL=C dpkg-divert --list rocpack-links | sed -n 's/^diversion of .* to \(.*\)\.rocpack-kept by .*/\1/p' |
    while IFS= read -r folder; do
      dpkg-divert --quiet --no-rename --package rocpack-links --remove "$folder"
      rm -df "${DPKG_ROOT-}$folder.rocpack-kept" || true
    done
fi
