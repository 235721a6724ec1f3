local M = {}

---@class sidecar.Problem
---@field message string
---@field fix? string
---@field remedy? { kind: string, target?: string }
---@field reason? string
---@field outcomes? table[]

-- The remedies that have a command here. For the rest, the daemon's `fix` names the terminal's.
local REMEDIES = {
  choose_model = "Choose another with :Sidecar model.",
  grant_permission = "To be asked again, use :Sidecar retry.",
  turn_reading_on = "For better answers, turn on reading with :Sidecar read.",
}

---@param problem sidecar.Problem
---@return string?
function M.fix_of(problem)
  return problem.remedy and REMEDIES[problem.remedy.kind] or problem.fix
end

function M.info(message)
  vim.notify("Sidecar: " .. message, vim.log.levels.INFO)
end

local last_warning

---Every tab hears of a stopped daemon or a bad file at the same moment, and one warning is enough.
---@param problem sidecar.Problem
function M.warn(problem)
  local fix = M.fix_of(problem)
  local text = "Sidecar: " .. problem.message .. (fix and " " .. fix or "")
  if text ~= last_warning then
    last_warning = text
    vim.defer_fn(function()
      last_warning = nil
    end, 1000)
    vim.notify(text, vim.log.levels.WARN)
  end
end

return M
