-- One question and its answer, drawn at the end of the chat while it runs.

local permission = require("sidecar.permission")
local render = require("sidecar.render")

local REDRAW_MS = 30
local THINKING_CHARS = 60

---@class sidecar.Turn
---@field question? table The permission question that is open.
local Turn = {}
Turn.__index = Turn

---@param chat sidecar.Chat
---@param asked { text: string, attachments?: sidecar.Attachment[] }
function Turn.new(chat, asked)
  vim.list_extend(chat.transcript, render.question(asked))
  local self = setmetatable({ chat = chat, asked = asked, draft = "", activity = "Thinking…" }, Turn)
  chat.turn = self
  self:_draw()
  return self
end

---@param revision integer Of the session, as it was checked.
function Turn:send(revision)
  local asked = self.asked
  local params = { sessionId = self.chat.session_id, text = asked.text, attachments = asked.attachments }
  params.ifRevision = revision
  self.cancel = self.chat.connection:request("chat/send", params, function(problem, answer)
    if problem and not self.is_accepted then
      self.chat.unsent = asked.text
    end
    self:finish(problem, answer)
  end)
end

---@param transcript sidecar.Line[] What to show again, if the daemon keeps the last answer.
---@param reload fun() Shows what the daemon has stored, which says why an answer was kept.
function Turn:retry(revision, transcript, reload)
  local params = { sessionId = self.chat.session_id, ifRevision = revision }
  self.cancel = self.chat.connection:request("chat/retry", params, function(problem, answer)
    if answer and not answer.discarded then
      return self:finish(nil, answer)
    end
    self.chat.transcript = transcript
    self:finish(problem, answer)
    if answer or self.is_accepted and problem.reason == "cancelled" then
      reload()
    end
  end)
end

---@param on_stopped fun()
function Turn:stop(on_stopped)
  self.on_finished = on_stopped
  self.cancel()
end

function Turn:follow(event)
  self.is_accepted = true
  if event.type == "delta" then
    self.draft, self.activity = self.draft .. event.text, nil
  elseif event.type == "thinking" then
    local thought = ((self.thought or "") .. event.thinking):gsub("%s+", " ")
    self.thought = vim.fn.strcharpart(thought, math.max(vim.fn.strchars(thought) - THINKING_CHARS, 0))
    self.draft, self.activity = event.draft or self.draft, "Thinking… " .. self.thought
  elseif event.type == "call" then
    self.activity = event.url and ("Reading %s…"):format(event.url)
      or ('Searching for "%s"…'):format(event.query or "")
  elseif event.type == "reading" then
    self.activity = ("Opening %s…"):format(table.concat(event.urls, ", "))
  elseif event.type == "sources" then
    self.has_sources = #event.sources > 0
    self.activity = ("Reading %d source%s…"):format(#event.sources, #event.sources == 1 and "" or "s")
  end
  if not self.is_draw_due then
    self.is_draw_due = true
    vim.defer_fn(function()
      self.is_draw_due = false
      self:_draw()
    end, REDRAW_MS)
  end
end

---Waits, in the coroutine that the LSP client gives each request of a server.
---@return string choice
function Turn:ask(question)
  self.question = question
  self:_draw()
  local choice = self.chat.await(function(resume)
    self.withdraw = permission.ask(question, resume)
  end)
  self.question = nil
  self:_draw()
  return choice
end

function Turn:withdraw_question()
  if self.question then
    self.withdraw()
  end
end

---@param problem? sidecar.Problem
---@param answer? table
function Turn:finish(problem, answer)
  local chat = self.chat
  self:withdraw_question()
  chat.turn = nil
  local first_row = #chat.transcript + 1
  local lines = answer and render.answer(answer, self.asked)
    or render.unfinished(self.draft, problem, self.has_sources)
  vim.list_extend(chat.transcript, lines)
  chat.panel:show(chat.transcript, first_row)
  if self.on_finished then
    self.on_finished()
  end
end

function Turn:_draw()
  if self.chat.turn == self then
    local question = self.question and permission.wording(self.question)
    local draft = render.draft(self.draft, self.activity, question)
    self.chat.panel:show(vim.list_extend(vim.list_slice(self.chat.transcript), draft))
  end
end

return Turn
