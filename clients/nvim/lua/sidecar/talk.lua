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

---Within a step, the whole chat as the daemon has stored it.
---@return sidecar.Line[]?
local function stored_transcript(chat, session_id)
  local pages = read_pages(chat, "session/history", { sessionId = session_id })
  if not pages then
    return nil
  end
  local messages = {}
  for page in vim.iter(pages):rev() do
    vim.list_extend(messages, page.messages)
  end
  return render.messages(messages)
end

local function reload(chat)
  chat:enqueue(function()
    local transcript = not chat.turn and #chat.transcript > 0 and stored_transcript(chat, chat.session_id)
    if transcript then
      chat.transcript = transcript
      chat.panel:show(transcript)
      chat.panel:scroll_to_end()
    end
  end)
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
    local hold, session = holds.check(chat)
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
    Turn.new(chat, messages[#messages - 1]):retry(session.revision, shown, function()
      reload(chat)
    end)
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

local function load(chat, session_id)
  end_turn(chat)
  local transcript = stored_transcript(chat, session_id)
  if not transcript then
    return
  end
  chat:bind(session_id)
  chat.transcript = transcript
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
