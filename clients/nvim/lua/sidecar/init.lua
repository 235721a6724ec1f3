-- These two functions and `:Sidecar` are the plugin's public interface.

local M = {}

---Optional. See |sidecar-setup|.
---@param given? { cmd?: string[] }
function M.setup(given)
  for name, value in pairs(given or {}) do
    if name ~= "cmd" then
      error(("Sidecar has no option `%s`. Its one option is `cmd`."):format(name), 2)
    end
    if type(value) ~= "table" or type(value[1]) ~= "string" then
      error('Sidecar\'s `cmd` is a list, such as { "sidecar", "connect" }.', 2)
    end
    require("sidecar.options").cmd = value
  end
end

---The current chat's settings. Empty until the tab has used Sidecar, because drawing must start nothing.
---@return string
function M.statusline()
  local chat = require("sidecar.tabs").find()
  return chat and "Sidecar: " .. chat:describe() or ""
end

return M
