-- One chat: a session, a connection and the panels that show them.
--
-- The connection is the chat's own, because a connection has one workspace, and because Neovim hides the id
-- by which the daemon withdraws a question. With one turn on a connection, there is only one to mean.

local Connection = require("sidecar.connection")
local Panel = require("sidecar.panel")
local notify = require("sidecar.notify")

---@class sidecar.Chat
---@field session_id string
---@field session? table As the daemon last confirmed it.
---@field trouble? string Why there are no settings to show.
---@field holds table<string, sidecar.Problem> See holds.lua.
---@field unsent? string A question that was not sent, to offer again.
---@field is_about_to_ask? boolean
---@field turn? sidecar.Turn
---@field cancel_search? fun()
local Chat = {}
Chat.__index = Chat

---@param page integer The tab page.
---@param label string Tells it from every other chat, in the names of its buffers.
function Chat.new(page, label)
  local self = setmetatable({ page = page, label = label, steps = {} }, Chat)
  self.panel = Panel.new(page, "chat", label)
  self.results = Panel.new(page, "results", label)
  self.preview = Panel.new(page, "attached", label)
  self:bind()
  return self
end

function Chat:dispose()
  if self.connection then
    self.connection:close()
  end
  for _, panel in ipairs({ self.panel, self.results, self.preview }) do
    panel:dispose()
  end
end

function Chat:is_shown()
  return self.panel:is_shown() or self.results:is_shown() or self.preview:is_shown()
end

function Chat:is_idle()
  return not (self.turn or self.cancel_search or self.steps[1])
end

---@param session_id? string Left out, a new one.
function Chat:bind(session_id)
  if self.session then
    self.connection.rpc.notify("session/release", { sessionId = self.session_id })
  end
  self.session_id = session_id or "nvim-" .. ("%02x"):rep(8):format(vim.uv.random(8):byte(1, 8))
  self.session, self.transcript, self.holds = nil, {}, {}
end

function Chat:describe()
  if self.trouble or not self.session then
    return self.trouble or "starting"
  end
  if self.session.deleted then
    return "chat deleted"
  end
  local settings = self.session.effective
  local activity = self.turn and (self.turn.question and "asking" or "answering")
  activity = activity or self.cancel_search and "searching"
  return ("%s mode, search %s%s%s%s"):format(
    settings.mode,
    settings.search or "auto",
    settings.read and ", reading " .. settings.read or "",
    settings.model and ", model " .. settings.model or "",
    activity and ", " .. activity .. "…" or ""
  )
end

---Commands take effect in the order given: each step is a coroutine, and starts when the last has ended.
---@param step fun()
function Chat:enqueue(step)
  table.insert(self.steps, step)
  if #self.steps > 1 then
    return
  end
  coroutine.wrap(function()
    while self.steps[1] and self:is_open() do
      local ok, fault = xpcall(self.steps[1], debug.traceback)
      if not ok then
        vim.notify(fault, vim.log.levels.ERROR)
      end
      table.remove(self.steps, 1)
      vim.cmd("redrawstatus!")
    end
  end)()
end

---Within a step, waits for `start` to call back.
---@param start fun(resume: function)
function Chat.await(start)
  local step = coroutine.running()
  start(function(...)
    assert(coroutine.resume(step, ...))
  end)
  return coroutine.yield()
end

---Within a step, sends a request about this chat's session.
---@return sidecar.Problem?, table?
function Chat:call(method, params)
  return self:call_daemon(method, vim.tbl_extend("keep", params or {}, { sessionId = self.session_id }))
end

---@return sidecar.Problem?, table?
function Chat:call_daemon(method, params)
  local problem = self:connect()
  if problem then
    return problem
  end
  return Chat.await(function(resume)
    self.connection:request(method, params, resume)
  end)
end

---Within a step, makes sure of a connection whose workspace is the tab's working folder.
---@return sidecar.Problem?
function Chat:connect()
  if not self:is_open() then
    return { message = "The tab was closed." }
  end
  local root = vim.fn.getcwd(-1, vim.api.nvim_tabpage_get_number(self.page))
  if self.connection and self.connection.root ~= root and not self.turn then
    self.connection:close()
  end
  if not self.connection or self.connection.closed then
    local problem, connection = Chat.await(function(resume)
      Connection.open(root, self:_listener(), resume)
    end)
    self.trouble = problem and "not running"
    if problem then
      return problem
    end
    self.connection, self.session = connection, nil
    if not self:is_open() then
      connection:close()
      return connection.closed
    end
  end
  if not self.session then
    self:_read_session()
  end
end

---@param session table
function Chat:confirm(session)
  if session.sessionId == self.session_id and session.revision >= (self.session or session).revision then
    self.session, self.trouble = session, nil
    vim.cmd("redrawstatus!")
  end
end

function Chat:is_open()
  return vim.api.nvim_tabpage_is_valid(self.page)
end

function Chat:_read_session()
  self.connection:request("session/get", { sessionId = self.session_id }, function(problem, session)
    if session then
      self:confirm(session)
    elseif problem.reason == "invalid_config" then
      self.trouble = "bad config file"
      vim.cmd("redrawstatus!")
    end
  end)
end

---@return sidecar.Listener
function Chat:_listener()
  local on = {
    ["session/didChange"] = function(session)
      self:confirm(session)
    end,
    ["config/didChange"] = function()
      self:_read_session()
    end,
    ["window/showMessage"] = notify.warn,
    ["$/cancelRequest"] = function()
      if self.turn then
        self.turn:withdraw_question()
      end
    end,
    ["chat/event"] = function(event)
      if self.turn then
        self.turn:follow(event)
      end
    end,
  }
  return {
    notified = function(method, params)
      if on[method] then
        on[method](params)
      end
    end,
    asked = function(question)
      return self.turn and self.turn:ask(question) or "deny"
    end,
    lost = function(problem)
      self.trouble = "not running"
      notify.warn({ message = problem.message })
      vim.cmd("redrawstatus!")
    end,
  }
end

return Chat
