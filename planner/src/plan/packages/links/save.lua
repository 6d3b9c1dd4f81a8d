-- ROCm may have links in place of these folders, and rpm deletes them. The last script puts them back.
local prefix = RPM_INSTALL_PREFIX and RPM_INSTALL_PREFIX[1] or {{ prefix }}
for _, folder in ipairs({ {{ folders }} }) do
  local target = posix.readlink(folder)
  if target then posix.symlink(target, folder .. ".rocpack-kept") end
end
