-- The commands that talk in a tab's chat, or change which chat that is.

local Turn = require("sidecar.turn")
local notify = require("sidecar.notify")
local render = require("sidecar.render")

local M = {}

local function end_turn(tab)
  if tab.turn then
    tab.await(function(resume)
      tab.turn:stop(resume)
    end)
  end
end

---@param tab sidecar.Tab
function M.open(tab)
  if #tab.transcript == 0 then
    tab.chat:show(render.welcome())
  end
  vim.api.nvim_set_current_win(tab.chat:open())
  tab:enqueue(function()
    local problem = tab:connect()
    if problem then
      notify.warn(problem)
    end
  end)
end

---@param tab sidecar.Tab
function M.ask(tab, text)
  tab.chat:open()
  tab:enqueue(function()
    if tab.turn then
      tab.unsent = text
      return notify.warn({ message = "Not sent: still answering.", fix = "Wait, or use :Sidecar stop." })
    end
    local problem = tab:connect()
    local turn = Turn.new(tab, text)
    tab.unsent = nil
    tab.chat:scroll_to_end()
    if problem then
      turn:finish(problem)
    else
      turn:send()
    end
  end)
end

---@param tab sidecar.Tab
function M.retry(tab)
  tab.chat:open()
  tab:enqueue(function()
    end_turn(tab)
    -- Another client may have gone on with the chat, so its last message is read from the daemon.
    local problem, page = tab:call("session/history")
    local messages = page and page.messages or {}
    if #messages < 2 then
      return notify.warn(problem or { message = "There is no message to retry." })
    end
    local shown = tab.transcript
    tab.transcript = {}
    for index = 1, #messages - 2 do
      vim.list_extend(tab.transcript, render.message(messages[index]))
    end
    Turn.new(tab, messages[#messages - 1].text):retry(shown)
    tab.chat:scroll_to_end()
  end)
end

---@param tab sidecar.Tab
function M.stop(tab)
  tab:enqueue(function()
    if tab.cancel_search then
      tab.cancel_search()
    end
    if not tab.turn and tab.session and tab.session.answering then -- Another client asked.
      local problem = tab:call("chat/stop")
      return problem and notify.warn(problem)
    end
    end_turn(tab)
  end)
end

---@param tab sidecar.Tab
function M.new(tab)
  tab:enqueue(function()
    end_turn(tab)
    tab:bind()
    tab.chat:show(render.welcome())
  end)
  M.open(tab)
end

---Within a step, every page of a listing.
local function read_pages(tab, method, params)
  local pages = {}
  repeat
    local problem, page = tab:call_daemon(method, params)
    if problem then
      notify.warn(problem)
      return nil
    end
    table.insert(pages, page)
    params.cursor = page.next
  until not page.next
  return pages
end

local function load(tab, session_id)
  end_turn(tab)
  local pages = read_pages(tab, "session/history", { sessionId = session_id })
  if not pages then
    return
  end
  tab:bind(session_id)
  for page in vim.iter(pages):rev() do
    for _, message in ipairs(page.messages) do
      vim.list_extend(tab.transcript, render.message(message))
    end
  end
  tab.chat:show(tab.transcript)
  tab.chat:scroll_to_end()
end

local function pick(tab, chats)
  vim.ui.select(chats, {
    prompt = "Resume a chat",
    kind = "sidecar.chat",
    format_item = function(chat)
      return ("%s  %s"):format(chat.updated:sub(1, 10), chat.title or chat.sessionId)
    end,
  }, function(chat)
    if chat and tab:is_open() then
      tab:enqueue(function()
        load(tab, chat.sessionId)
      end)
      M.open(tab)
    end
  end)
end

---@param tab sidecar.Tab
function M.resume(tab)
  tab:enqueue(function()
    local pages, chats = read_pages(tab, "session/list", {}), {}
    for _, page in ipairs(pages or {}) do
      for _, summary in ipairs(page.sessions) do
        chats[#chats + 1] = not summary.provisional and summary or nil
      end
    end
    if #chats > 0 then
      vim.schedule_wrap(pick)(tab, chats)
    elseif pages then
      notify.info("There are no earlier chats.")
    end
  end)
end

return M
