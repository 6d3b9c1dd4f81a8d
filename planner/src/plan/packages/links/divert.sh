# ROCm may have links in place of these folders. A diversion keeps dpkg from deleting them.
if [ "$1" = {{ action }} ]; then
  for folder in {{ folders }}; do
    [ ! -L "${DPKG_ROOT-}$folder" ] ||
      dpkg-divert --quiet --no-rename --package rocpack-links --divert "$folder.rocpack-kept" --add "$folder" || true
  done
fi
