# ROCm may have links in place of these folders, and rpm deletes them. The last script puts them back.
ROCPACK_PREFIX={{ prefix }}
ROCPACK_PREFIX=${RPM_INSTALL_PREFIX0:-$ROCPACK_PREFIX}
for folder in {{ folders }}; do
  [ ! -L "$folder" ] || ln -sfT -- "$(readlink "$folder")" "$folder.rocpack-kept"
done
