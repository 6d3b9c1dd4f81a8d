# Puts back the links that rpm has taken for this package's folders.
ROCPACK_PREFIX={{ prefix }}
ROCPACK_PREFIX=${RPM_INSTALL_PREFIX0:-$ROCPACK_PREFIX}
for folder in {{ folders }}; do
  [ -L "$folder.rocpack-kept" ] || continue
  if [ -L "$folder" ] || [ -e "$folder" ]; then rm "$folder.rocpack-kept"; else mv "$folder.rocpack-kept" "$folder"; fi
done
