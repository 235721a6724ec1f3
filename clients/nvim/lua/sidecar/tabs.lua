-- The chats of each tab page. It has one, and more while several questions are being answered or read.

local Chat = require("sidecar.chat")

local M = {}

-- The one that was used last comes last.
---@type table<integer, sidecar.Chat[]>
local chats_of = {}

local function chats_here()
  return chats_of[vim.api.nvim_get_current_tabpage()] or {}
end

local function labelled(label)
  return vim.iter(chats_here()):find(function(chat)
    return chat.label == label
  end)
end

---The chat that the cursor is in, or else the latest that is on screen, or else the latest.
---@return sidecar.Chat?
function M.find()
  local chats = chats_here()
  return labelled(vim.b.sidecar_chat) or vim.iter(chats):rfind(Chat.is_shown) or chats[#chats]
end

---@return sidecar.Chat
function M.add()
  local page = vim.api.nvim_get_current_tabpage()
  local label, number = tostring(page), 1
  while labelled(label) do
    number = number + 1
    label = ("%d.%d"):format(page, number)
  end
  local chat = Chat.new(page, label)
  chats_of[page] = vim.list_extend(chats_here(), { chat })
  return chat
end

---The chat that a command is for. Any other that is out of sight and has nothing to do is let go.
---@return sidecar.Chat
function M.current()
  local current, kept = M.find() or M.add(), {}
  for _, chat in ipairs(chats_here()) do
    if chat ~= current and chat:is_idle() and not chat:is_shown() then
      chat:dispose()
    elseif chat ~= current then
      table.insert(kept, chat)
    end
  end
  chats_of[current.page] = vim.list_extend(kept, { current })
  return current
end

vim.api.nvim_create_autocmd("TabClosed", {
  group = vim.api.nvim_create_augroup("sidecar.tabs", {}),
  callback = vim.schedule_wrap(function()
    for page, chats in pairs(chats_of) do
      if not vim.api.nvim_tabpage_is_valid(page) then
        chats_of[page] = nil
        vim.iter(chats):each(Chat.dispose)
      end
    end
  end),
})

return M
