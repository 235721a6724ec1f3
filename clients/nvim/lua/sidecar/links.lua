-- Opening a source at the passage that was quoted from it.

local attachments = require("sidecar.attachments")
local notify = require("sidecar.notify")
local windows = require("sidecar.windows")

local api = vim.api

local M = {}

---@class sidecar.Link
---@field url string
---@field quote? string
---@field attachment? sidecar.Attachment

local FOR_A_BROWSER = { html = true, htm = true, xhtml = true, pdf = true }
local WORDS_THAT_MARK_A_PLACE = 5

local function words_of(text)
  return vim.split(text:lower(), "[^%w\128-\255]+", { trimempty = true })
end

---The row at which a quote starts. It has lost the file's markup and line breaks, so only words are compared.
---@return integer?
local function row_of(quote, lines)
  local parts, ends = {}, {}
  for row, line in ipairs(lines) do
    local words = table.concat(words_of(line), " ")
    parts[row] = words ~= "" and " " .. words or ""
    ends[row] = (ends[row - 1] or 0) + #parts[row]
  end
  local text, words = table.concat(parts) .. " ", words_of(quote or "")
  local function find(first, last)
    return text:find((" %s "):format(table.concat(words, " ", first, last)), 1, true)
  end
  local at = #words > 0 and find(1, #words)
  for first = 1, #words - WORDS_THAT_MARK_A_PLACE + 1 do
    at = at or find(first, first + WORDS_THAT_MARK_A_PLACE - 1)
  end
  for row, last in ipairs(at and ends or {}) do
    if at <= last then
      return row
    end
  end
end

---Goes to a window that can take another buffer, and is not a chat's.
local function leave_the_chat()
  local window = windows.for_editing()
  if window then
    api.nvim_set_current_win(window)
  end
  if not window or (vim.bo.modified and not vim.o.hidden) then
    vim.cmd.split()
  end
end

local function go_to(row)
  vim.fn.cursor(row, 1)
  vim.cmd("normal! zvzz")
end

---The text as it was sent, where the buffer no longer has it. Its filetype is not set: that could run code.
local function open_copy(lines)
  vim.cmd.new()
  vim.bo.buftype, vim.bo.bufhidden, vim.bo.swapfile, vim.bo.modeline = "nofile", "wipe", false, false
  api.nvim_buf_set_lines(0, 0, -1, false, lines)
  vim.bo.modifiable = false
end

local function open_attachment(link)
  -- Code that was fenced in a message is a source too, of which only the quote is at hand.
  local attached = link.attachment or { text = link.quote or "" }
  local lines = vim.split(attached.text, "\n", { plain = true })
  local first = math.min(tonumber(link.url:match("#L(%d+)$")) or 1, #lines)
  local line = first - 1 + (row_of(link.quote, vim.list_slice(lines, first)) or 1)
  local buffer, row = attachments.origin(attached, line)
  local window = buffer and vim.fn.bufwinid(buffer)
  if not buffer then
    open_copy(lines)
  elseif window ~= -1 then
    api.nvim_set_current_win(window)
  else
    leave_the_chat()
    api.nvim_set_current_buf(buffer)
  end
  go_to(row or line)
end

local function open_file(path, quote, line)
  leave_the_chat()
  local buffer = vim.fn.bufadd(path)
  vim.bo[buffer].buflisted = true
  api.nvim_set_current_buf(buffer)
  go_to(row_of(quote, api.nvim_buf_get_lines(0, 0, -1, false)) or line or vim.fn.line("."))
end

---@param link sidecar.Link
function M.open(link)
  local address = link.url:gsub("#.*", "")
  if vim.startswith(address, "attachment:") then
    open_attachment(link)
  elseif vim.startswith(address, "file:") and not FOR_A_BROWSER[address:lower():match("%.(%w+)$")] then
    open_file(vim.uri_to_fname(address), link.quote, tonumber(link.url:match("#L(%d+)$")))
  else
    local _, failure = vim.ui.open(link.url)
    if failure then
      notify.warn({ message = failure, fix = link.url })
    end
  end
end

return M
