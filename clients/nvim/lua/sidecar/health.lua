-- `:checkhealth sidecar`. It sends no search.

local Connection = require("sidecar.connection")
local options = require("sidecar.options")

local health = vim.health

local M = {}

-- A connection answers or fails well before this.
local PATIENCE_MS = 60000

local function wait(start)
  local reply
  start(function(problem, result)
    reply = { problem = problem, result = result }
  end)
  vim.wait(PATIENCE_MS, function()
    return reply ~= nil
  end)
  return reply or { problem = { message = "Interrupted." } }
end

local function check_config(config)
  health.info("Config file: " .. config.path)
  for _, warning in ipairs(config.warnings) do
    health.warn(warning.message, warning.fix)
  end
end

local function check_providers(list)
  if #list.providers == 0 then
    health.warn("No search provider is set.", "Run `sidecar setup` in a terminal.")
  end
  for _, provider in ipairs(list.providers) do
    if provider.available then
      health.ok(("Provider %s: %s"):format(provider.name, provider.origin or provider.path))
    else
      local why = provider.message or provider.reason
      health.warn(("Provider %s: %s"):format(provider.name, why), provider.fix)
    end
  end
end

local function check_model(model)
  if model.remedy and model.remedy.kind == "choose_default_model" then
    health.warn("No model is the default, so each chat has to choose one.", model.fix)
  elseif model.state == "none" then
    health.info("No model is set, so `ask` works in search mode alone. See `sidecar model --help`.")
  elseif model.state == "failed" then
    health.error("Model: " .. (model.message or model.reason), model.fix)
  else
    health.ok(("Model %s: %s"):format(model.name or model.path, model.state))
  end
end

local CHECKS = {
  { "config/get", check_config },
  { "provider/list", check_providers },
  { "model/status", check_model },
}

function M.check()
  health.start("sidecar")
  local opened = wait(function(resume)
    Connection.open(vim.fn.getcwd(), { notified = function() end }, resume)
  end)
  if opened.problem then
    local is_installed = vim.fn.executable(options.cmd[1]) == 1
    local advice = "Run `sidecar doctor` in a terminal. What the program printed is in Neovim's lsp.log."
    return health.error(opened.problem.message, is_installed and advice or opened.problem.fix)
  end
  local connection = opened.result
  health.ok(("Sidecar %s, from %s"):format(connection.version, vim.fn.exepath(options.cmd[1])))
  for _, check in ipairs(CHECKS) do
    local reply = wait(function(resume)
      connection:request(check[1], vim.empty_dict(), resume)
    end)
    if reply.problem then
      health.error(reply.problem.message, reply.problem.fix)
      break
    end
    check[2](reply.result)
  end
  connection:close()
  health.info("`sidecar doctor` also tests each provider with a search.")
end

return M
