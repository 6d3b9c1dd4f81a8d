-- Earlier versions had something at these paths that rpm cannot replace by itself.
-- What they did not ship there, and what has been edited, is kept as PATH.rpmsave.
local prefix = RPM_INSTALL_PREFIX and RPM_INSTALL_PREFIX[1] or {{ prefix }}
local ours = { {{ owners }} }
local query = [[rpm -qf --nosignature --qf '[%{=NAME} %{FILEMTIMES} %{FILENAMES}\n]' "$ROCPACK_PATH" </dev/null 2>&1]]

local function make_way(path, was, target)
  if posix.stat(path, "type") ~= was or posix.readlink(path) ~= target then return end
  if target then return os.remove(path) end
  posix.putenv("ROCPACK_PATH=" .. path)
  local shipped, times, answer = {}, {}, io.popen(query)
  for line in answer and answer:lines() or function() end do
    local name, time, file = line:match("^(%S+) (%d+) (/.*)")
    if name and not ours[name] then return end
    if name and (file .. "/"):sub(1, #path + 1) == path .. "/" then
      table.insert(shipped, file)
      times[file] = tonumber(time)
    end
  end
  table.sort(shipped, function(a, b) return #a > #b end)
  for _, file in ipairs(shipped) do
    if posix.stat(file, "type") ~= "regular" or posix.stat(file, "mtime") == times[file] then os.remove(file) end
  end
  local saved = path .. ".rpmsave"
  while posix.stat(saved) do saved = saved .. "~" end
  if os.rename(path, saved) then print("warning: " .. path .. " saved as " .. saved) end
end
{% for path in paths %}
make_way({{ path }})
{%- endfor %}
