-- The commands that show, stop or retry a chat, or change which session it holds.

local Turn = require("sidecar.turn")
local holds = require("sidecar.holds")
local notify = require("sidecar.notify")
local render = require("sidecar.render")

local M = {}

local function end_turn(chat)
  if chat.turn then
    chat.await(function(resume)
      chat.turn:stop(resume)
    end)
  end
end

---@param chat sidecar.Chat
function M.open(chat)
  if #chat.transcript == 0 then
    chat.panel:show(render.welcome())
  end
  vim.api.nvim_set_current_win(chat.panel:open())
  chat:enqueue(function()
    local problem = chat:connect()
    if problem then
      notify.warn(problem)
    end
  end)
end

---@param chat sidecar.Chat
function M.retry(chat)
  chat.panel:open()
  chat:enqueue(function()
    end_turn(chat)
    local hold = holds.check(chat)
    if hold then
      return notify.warn(hold)
    end
    -- Another client may have gone on with the chat, so its last message is read from the daemon.
    local problem, page = chat:call("session/history")
    local messages = page and page.messages or {}
    if #messages < 2 then
      return notify.warn(problem or { message = "There is no message to retry." })
    end
    local shown = chat.transcript
    chat.transcript = render.messages(vim.list_slice(messages, 1, #messages - 2))
    Turn.new(chat, messages[#messages - 1]):retry(shown)
    chat.panel:scroll_to_end()
  end)
end

---@param chat sidecar.Chat
function M.stop(chat)
  chat:enqueue(function()
    if chat.cancel_search then
      chat.cancel_search()
    end
    if not chat.turn and chat.session and chat.session.answering then -- Another client asked.
      local problem = chat:call("chat/stop")
      return problem and notify.warn(problem)
    end
    end_turn(chat)
  end)
end

---@param chat sidecar.Chat
function M.new(chat)
  chat:enqueue(function()
    end_turn(chat)
    chat:bind()
    chat.panel:show(render.welcome())
  end)
  M.open(chat)
end

---Within a step, every page of a listing.
local function read_pages(chat, method, params)
  local pages = {}
  repeat
    local problem, page = chat:call_daemon(method, params)
    if problem then
      notify.warn(problem)
      return nil
    end
    table.insert(pages, page)
    params.cursor = page.next
  until not page.next
  return pages
end

local function load(chat, session_id)
  end_turn(chat)
  local pages = read_pages(chat, "session/history", { sessionId = session_id })
  if not pages then
    return
  end
  chat:bind(session_id)
  local messages = {}
  for page in vim.iter(pages):rev() do
    vim.list_extend(messages, page.messages)
  end
  chat.transcript = render.messages(messages)
  chat.panel:show(chat.transcript)
  chat.panel:scroll_to_end()
end

local function pick(chat, chats)
  vim.ui.select(chats, {
    prompt = "Resume a chat",
    kind = "sidecar.chat",
    format_item = function(each)
      return ("%s  %s"):format(each.updated:sub(1, 10), each.title or each.sessionId)
    end,
  }, function(chosen)
    if chosen and chat:is_open() then
      chat:enqueue(function()
        load(chat, chosen.sessionId)
      end)
      M.open(chat)
    end
  end)
end

---@param chat sidecar.Chat
function M.resume(chat)
  chat:enqueue(function()
    local pages, chats = read_pages(chat, "session/list", {}), {}
    for _, page in ipairs(pages or {}) do
      for _, summary in ipairs(page.sessions) do
        chats[#chats + 1] = not summary.provisional and summary or nil
      end
    end
    if #chats > 0 then
      vim.schedule_wrap(pick)(chat, chats)
    elseif pages then
      notify.info("There are no earlier chats.")
    end
  end)
end

return M
