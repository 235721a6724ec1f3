local M = {}

---@class sidecar.Problem
---@field message string
---@field fix? string
---@field reason? string
---@field outcomes? table[]

function M.info(message)
  vim.notify("Sidecar: " .. message, vim.log.levels.INFO)
end

local last_warning

---Every tab hears of a stopped daemon or a bad file at the same moment, and one warning is enough.
---@param problem sidecar.Problem
function M.warn(problem)
  local text = "Sidecar: " .. problem.message .. (problem.fix and " " .. problem.fix or "")
  if text ~= last_warning then
    last_warning = text
    vim.defer_fn(function()
      last_warning = nil
    end, 1000)
    vim.notify(text, vim.log.levels.WARN)
  end
end

return M
