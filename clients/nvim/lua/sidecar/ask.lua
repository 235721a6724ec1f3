-- The commands that ask a question: what goes with it, and in which chat it runs.

local Turn = require("sidecar.turn")
local attachments = require("sidecar.attachments")
local holds = require("sidecar.holds")
local notify = require("sidecar.notify")
local render = require("sidecar.render")
local tabs = require("sidecar.tabs")

local M = {}

local REWRITING_MODES = { grammar = true, tone = true }
local STILL_ANSWERING = {
  message = "Not sent: still answering.",
  fix = "Wait, use :Sidecar stop, or ask in a second chat with :Sidecar! ask.",
}

---Within a step.
local function start(chat, asked)
  local problem, session
  if not chat.turn then
    problem, session = holds.check(chat)
  end
  chat.is_about_to_ask = false
  if chat.turn then
    chat.unsent = asked.text
    return notify.warn(STILL_ANSWERING)
  end
  local turn = Turn.new(chat, asked)
  chat.unsent = problem and asked.text or nil
  chat.panel:scroll_to_end()
  if problem then
    turn:finish(problem)
  else
    turn:send(session.revision)
  end
end

---Within a step of `chat`. Without this, a second chat would search where the first was told not to.
---@return sidecar.Problem?
local function copy_settings(chat, from)
  local problem, session = chat.await(function(resume)
    from:enqueue(function()
      vim.schedule_wrap(resume)(holds.check(from))
    end)
  end)
  if problem or vim.tbl_isempty(session.settings) then
    return problem
  end
  return (chat:call("session/update", { set = session.settings }))
end

---A question that brings its own code is no follow-up, so it need not wait for the running answer.
local function send(first, asked, beside)
  beside = beside or asked.attachments and (first.turn or first.is_about_to_ask)
  local chat = beside and tabs.add() or first
  chat.is_about_to_ask = true
  chat.panel:open()
  chat:enqueue(function()
    local problem = beside and copy_settings(chat, first)
    if problem then
      holds.not_copied(chat, problem)
    end
    start(chat, asked)
  end)
end

---Shows what is attached while the question is typed. Escape sends nothing.
local function confirm(chat, attached, usual, beside)
  local was_shown = chat:is_shown()
  chat.preview:show(render.preview(attached))
  local window = chat.preview:open()
  chat.preview:scroll_to_first_link()
  vim.cmd.redraw()
  vim.ui.input({ prompt = ('Ask (Enter for "%s"): '):format(usual) }, function(text)
    if not chat:is_open() then
      return
    end
    if was_shown or not pcall(vim.api.nvim_win_close, window, false) then
      chat.panel:open()
    end
    if text then
      vim.api.nvim_set_current_tabpage(chat.page)
      send(chat, { text = text:match("%S") and text or usual, attachments = attached }, beside)
    end
  end)
end

local function ask_about(chat, words, attached, usual, beside)
  local problem = attachments.problem_with(attached)
  if problem then
    notify.warn(problem)
  elseif words then
    send(chat, { text = words, attachments = attached }, beside)
  else
    confirm(chat, attached, usual, beside)
  end
end

---In a mode that rewrites, a selection needs no question: it is the text to rewrite.
local function ask_about_selection(chat, attached, beside)
  chat.panel:open()
  chat:enqueue(function()
    local _, session = chat:call("session/get")
    if session and REWRITING_MODES[session.effective.mode] then
      return start(chat, { text = attached[1].text }) -- In this step, before the mode can change.
    end
    vim.schedule(function()
      if chat:is_open() then
        vim.api.nvim_set_current_tabpage(chat.page)
        ask_about(chat, nil, attached, "Explain this", beside)
      end
    end)
  end)
end

---@param chat sidecar.Chat
---@param words? string
---@param command table What Neovim gives a user command.
function M.ask(chat, words, command)
  local attached = attachments.selection(command)
  if attached[1] and words then
    ask_about(chat, words, attached, nil, command.bang)
  elseif attached[1] then
    ask_about_selection(chat, attached, command.bang)
  elseif words then
    send(chat, { text = words }, command.bang)
  else
    vim.ui.input({ prompt = "Ask: ", default = chat.unsent }, function(text)
      if text and text:match("%S") then
        send(chat, { text = text }, command.bang)
      end
    end)
  end
end

function M.diagnostic(chat, words, command)
  local attached = attachments.diagnostic(command)
  if not attached[1] then
    return notify.warn({ message = "There is no diagnostic on this line." })
  end
  ask_about(chat, words, attached, "Explain this error", command.bang)
end

function M.file(chat, words, command)
  if vim.b.sidecar_chat then
    return notify.warn({ message = "This window shows no file.", fix = "Go to the file's window first." })
  end
  ask_about(chat, words, attachments.file(), "Explain this file", command.bang)
end

return M
