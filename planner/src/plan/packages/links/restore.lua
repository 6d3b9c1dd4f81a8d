-- Puts back the links that rpm has taken for this package's folders.
local prefix = RPM_INSTALL_PREFIX and RPM_INSTALL_PREFIX[1] or {{ prefix }}
for _, folder in ipairs({ {{ folders }} }) do
  local kept = folder .. ".rocpack-kept"
  if posix.stat(folder) then os.remove(kept) else os.rename(kept, folder) end
end
