-- The code blocks of an answer: finding them, and putting one into a buffer.

local notify = require("sidecar.notify")
local windows = require("sidecar.windows")

local api = vim.api

local M = {}

---@class sidecar.Block
---@field first integer The row of its opening fence.
---@field last? integer The row of its closing fence, if the answer got that far.
---@field language string
---@field lines string[] Without the indentation of a list that it is in.

---@param lines string[] Markdown.
---@return table<integer, sidecar.Block>
function M.blocks_by_row(lines)
  local by_row, block, indent, fence = {}, nil, nil, nil
  for row, line in ipairs(lines) do
    local spaces, marks, rest = line:match("^(%s*)(```+)([^`]*)$")
    if not marks then
      spaces, marks, rest = line:match("^(%s*)(~~~+)(.*)$")
    end
    local is_bare = marks and not rest:find("%S")
    if not block and marks then
      block, indent, fence = { first = row, language = vim.trim(rest), lines = {} }, #spaces, marks
    elseif block and is_bare and vim.startswith(marks, fence) and #spaces < indent + 4 then
      block.last = row
    elseif block then
      table.insert(block.lines, line:sub(math.min(#line:match("^%s*"), indent) + 1))
    end
    by_row[row] = block
    block = block and not block.last and block or nil
  end
  return by_row
end

---@param range? integer[] The first and last rows to replace. Left out, it goes below the cursor.
local function insert(block, window, range)
  local buffer = api.nvim_win_get_buf(window)
  if not block.last then
    return notify.warn({ message = "That code block is not finished, so it was not inserted." })
  elseif not vim.bo[buffer].modifiable then
    return notify.warn({ message = "That buffer cannot be changed.", fix = "Go to a file's window first." })
  end
  local row = api.nvim_win_get_cursor(window)[1]
  local first, last = unpack(range or { row + 1, row })
  api.nvim_buf_set_lines(buffer, first - 1, last, false, block.lines)
  api.nvim_set_current_win(window)
  vim.fn.cursor(first, 1)
end

---From a chat's window, into the one that the user came from.
---@param block? sidecar.Block
function M.insert_beside(block)
  local window = windows.for_editing()
  if not block then
    notify.warn({ message = "No code block is here." })
  elseif not window then
    notify.warn({ message = "No window has a file to insert it into." })
  else
    insert(block, window)
  end
end

---A block of the last answer, into the current window.
---@param transcript sidecar.Line[]
function M.insert_here(transcript, range)
  local blocks, window = {}, api.nvim_get_current_win()
  for _, line in ipairs(transcript) do
    if line.starts_turn then
      blocks = {}
    elseif line.block and line.block ~= blocks[#blocks] then
      table.insert(blocks, line.block)
    end
  end
  if #blocks == 0 then
    return notify.warn({ message = "The last answer has no code block." })
  elseif #blocks == 1 then
    return insert(blocks[1], window, range)
  end
  local buffer = api.nvim_get_current_buf()
  vim.ui.select(blocks, {
    prompt = "Insert a code block",
    kind = "sidecar.code",
    format_item = function(block)
      return vim.trim(("%s  %s"):format(block.language, block.lines[1] or ""))
    end,
  }, function(block)
    if block and api.nvim_win_is_valid(window) and api.nvim_win_get_buf(window) == buffer then
      insert(block, window, range)
    end
  end)
end

return M
