-- One connection to the daemon. Every request is answered exactly once, whatever becomes of the process.
--
-- It uses the LSP client's RPC layer and not `vim.lsp.start`: Sidecar attaches to no buffer, so it should
-- not be listed, restarted or stopped along with language servers.

local options = require("sidecar.options")

local PROTOCOL = 1
-- Longer than the daemon may take to start, or to give up on a locked keyring.
local DEADLINE_MS = 45000
-- The daemon keeps the deadlines of these, and the user can stop them.
local OPEN_ENDED = {
  ["chat/send"] = true,
  ["chat/retry"] = true,
  ["search/query"] = true,
  ["docs/search"] = true,
}

local CANCELLED = { reason = "cancelled", message = "Stopped." }
local CHECK_HEALTH = "The next command starts it again. If it keeps happening, run :checkhealth sidecar."

---@class sidecar.Listener
---@field notified fun(method: string, params: table)
---@field asked fun(question: table): string Runs in a coroutine, and returns the choice.
---@field lost fun(problem: sidecar.Problem)

---@class sidecar.Connection
---@field root string
---@field version? string
---@field closed? sidecar.Problem Why it closed.
local Connection = {}
Connection.__index = Connection

local function problem_of(err)
  local data = type(err.data) == "table" and err.data or {}
  return vim.tbl_extend("keep", { message = err.message }, data)
end

local function missing_program()
  return {
    message = ("The program `%s` was not found."):format(options.cmd[1]),
    fix = "Install Sidecar, or give its path in `cmd`: see :help sidecar-setup.",
  }
end

---@param root string The workspace.
---@param listener sidecar.Listener
---@param on_open fun(problem?: sidecar.Problem, connection?: sidecar.Connection) Never called at once.
function Connection.open(root, listener, on_open)
  local self = setmetatable({ root = root, pending = {} }, Connection)
  local started, rpc = pcall(vim.lsp.rpc.start, options.cmd, self:_dispatchers(listener))
  if not started then
    return vim.schedule_wrap(on_open)(missing_program())
  end
  self.rpc = rpc
  local hello = {
    rootUri = root ~= "" and vim.uri_from_fname(root) or nil, -- It is empty once the folder is deleted.
    initializationOptions = {
      canAsk = true,
      pythonEnvironment = vim.env.VIRTUAL_ENV or vim.env.CONDA_PREFIX or "",
    },
  }
  self:request("initialize", hello, function(problem, welcome)
    local spoken = vim.tbl_get(welcome or {}, "capabilities", "experimental", "sidecar", "protocol")
    if not problem and spoken ~= PROTOCOL then
      problem = {
        message = ("`%s` does not speak this plugin's protocol."):format(table.concat(options.cmd, " ")),
        fix = "Use the plugin and the program of one release.",
      }
    end
    if problem then
      self:close(problem)
      return on_open(problem)
    end
    self.version, self.on_lost = welcome.serverInfo.version, listener.lost
    on_open(nil, self)
  end)
end

---@param on_reply fun(problem?: sidecar.Problem, result?: table) Never called at once.
---@return fun() cancel
function Connection:request(method, params, on_reply)
  local request = {}
  local function settle(problem, result)
    if self.pending[request] then
      self.pending[request] = nil
      on_reply(problem, result)
    end
  end
  local function start_deadline()
    vim.defer_fn(function()
      if self.pending[request] then
        self:_lose("The daemon does not answer.")
      end
    end, DEADLINE_MS)
  end

  self.pending[request] = settle
  local _, id = self.rpc.request(method, params, function(err, result)
    settle(err and problem_of(err), result)
  end, function()
    -- Neovim swallows a "cancelled" reply. Any other has been handed on by the time this runs.
    vim.schedule_wrap(settle)(CANCELLED)
  end)
  if self.closed then
    vim.schedule_wrap(settle)(self.closed)
  elseif not OPEN_ENDED[method] then
    start_deadline()
  end
  return function()
    if id and self.pending[request] then
      self.rpc.notify("$/cancelRequest", { id = id })
      start_deadline()
    end
  end
end

---@param problem? sidecar.Problem What the requests still waiting are told.
function Connection:close(problem)
  if self.closed then
    return
  end
  self.closed = problem or CANCELLED
  if not self.rpc.is_closing() then
    self.rpc.terminate()
  end
  for _, settle in ipairs(vim.tbl_values(self.pending)) do
    settle(self.closed)
  end
end

function Connection:_lose(message)
  if self.closed then
    return
  end
  local problem = { message = message, fix = CHECK_HEALTH }
  if self.on_lost then
    self.on_lost(problem)
  end
  self:close(problem)
end

function Connection:_dispatchers(listener)
  return {
    notification = function(method, params)
      if not self.closed then
        listener.notified(method, params)
      end
    end,
    server_request = function(method, params)
      if self.closed or method ~= "permission/request" then
        return nil, vim.lsp.rpc.rpc_response_error(vim.lsp.protocol.ErrorCodes.MethodNotFound)
      end
      return { choice = listener.asked(params) }
    end,
    on_exit = vim.schedule_wrap(function(status)
      local did_not_start = ("`%s` ended with status %d."):format(table.concat(options.cmd, " "), status)
      self:_lose(self.version and "The daemon has stopped." or did_not_start)
    end),
  }
end

return Connection
