-- Earlier versions had something at these paths that rpm cannot replace by itself.
-- What they did not ship there, and what has been edited, is kept as PATH.rpmsave.
local prefix, ours = {{ prefix }}, {{ owners }}

local function ask_rpm(subject, options)
  posix.putenv("ROCPACK_ASKED=" .. subject)
  local answer = io.popen("set -f; rpm -q --nosignature " .. options .. " </dev/null 2>&1")
  return answer and answer:lines() or function() end
end

local function make_way(path, was, target)
  if posix.stat(path, "type") ~= was or posix.readlink(path) ~= target then return end
  if target then return os.remove(path) end
  local shipped, times = {}, {}
  for line in ask_rpm(path, [[--qf '[%{=NAME} %{FILEMTIMES} %{FILENAMES}\n]' -f "$ROCPACK_ASKED"]]) do
    local name, time, file = line:match("^(%S+) (%d+) (/.*)")
    if name and not (" " .. ours .. " "):find(" " .. name .. " ", 1, true) then return end
    if name and (file .. "/"):sub(1, #path + 1) == path .. "/" then
      table.insert(shipped, file)
      times[file] = tonumber(time)
    end
  end
  table.sort(shipped, function(a, b) return #a > #b end)
  for _, file in ipairs(shipped) do
    if posix.stat(file, "type") ~= "regular" or posix.stat(file, "mtime") == times[file] then os.remove(file) end
  end
  if was == "directory" and os.remove(path) then return end
  local saved = path .. ".rpmsave"
  while posix.stat(saved) do saved = saved .. "~" end
  if os.rename(path, saved) then print("warning: " .. path .. " saved as " .. saved) end
end

-- They may have been installed with --prefix.
for line in ask_rpm(ours, [[--qf '%{PREFIXES}\t%{INSTPREFIXES}\n' -- $ROCPACK_ASKED]]) do
  local built_for, moved_to = line:match("(.*)\t(/.*)")
  if built_for == prefix then prefix = moved_to end
end
{% for path in paths %}
make_way({{ path }})
{%- endfor %}
