-- What goes with a question, taken from the current buffer, and where each piece came from.

local api = vim.api

local M = {}

---@class sidecar.Attachment
---@field kind "selection"|"file"|"diagnostic"|"text"
---@field text string
---@field name? string
---@field language? string

local LINES_AROUND = 10
-- The daemon's own limit. Far past it, a message would be too large to be read and refused.
local MAX_CHARS = 1000000
local KINDS = { selection = "Selection in ", diagnostic = "Diagnostic in " }

-- By an attachment's name, so that it is found again for a message that comes back from the daemon.
---@type table<string, { buffer: integer, row: integer }>
local origins = {}

local function attachment(kind, text, row, place)
  local file = vim.fs.basename(api.nvim_buf_get_name(0))
  local name = (file ~= "" and file or "[No Name]") .. (place and ", " .. place or "")
  origins[name] = { buffer = api.nvim_get_current_buf(), row = row }
  local language = not vim.b.sidecar_chat and vim.bo.filetype:match("^[^.]+") or nil
  return { kind = kind, text = text, name = name, language = language }
end

local function rows(first, last)
  return first == last and ("line %d"):format(first) or ("lines %d to %d"):format(first, last)
end

local function text_of(first, last)
  return table.concat(api.nvim_buf_get_lines(0, first - 1, last, false), "\n")
end

---A command is told of lines alone. Where they are those of the last selection, that says which columns.
---@param command table What Neovim gives a user command.
---@return string?
function M.selected_text(command)
  if command.range == 0 then
    return nil
  end
  local from, to = vim.fn.getpos("'<"), vim.fn.getpos("'>")
  local is_visual = command.range == 2 and from[2] == command.line1 and to[2] == command.line2
  if is_visual and vim.fn.visualmode():match("^[v\22]") then
    to[3] = math.min(to[3], #vim.fn.getline(to[2]) + 1) -- After `$`, it is past any line's end.
    return table.concat(vim.fn.getregion(from, to, { type = vim.fn.visualmode() }), "\n")
  end
  return text_of(command.line1, command.line2)
end

---@return sidecar.Attachment[]
function M.selection(command)
  local text = M.selected_text(command)
  return { text and attachment("selection", text, command.line1, rows(command.line1, command.line2)) }
end

---@return sidecar.Attachment[]
function M.file()
  return { attachment("file", text_of(1, vim.fn.line("$")), 1) }
end

---The most severe under the cursor, or else on its line.
local function diagnostic_here()
  local row, column = vim.fn.line(".") - 1, vim.fn.col(".") - 1
  local function rank(each)
    local is_before = each.lnum == row and column < each.col
    local is_after = each.end_lnum == row and column >= each.end_col
    return ((is_before or is_after) and 10 or 0) + each.severity
  end
  local best
  for _, each in ipairs(vim.diagnostic.get(0)) do
    if each.lnum <= row and row <= each.end_lnum and (not best or rank(each) < rank(best)) then
      best = each
    end
  end
  return best
end

---The diagnostic, with the selection or else the lines around it. Empty if there is none.
---@return sidecar.Attachment[]
function M.diagnostic(command)
  local found = diagnostic_here()
  if not found then
    return {}
  end
  local row, code = found.lnum + 1, tostring(found.code or "")
  local text = found.message:find(code, 1, true) and found.message or code .. " " .. found.message
  local first, last = math.max(row - LINES_AROUND, 1), math.min(row + LINES_AROUND, vim.fn.line("$"))
  return {
    attachment("diagnostic", text, row, rows(row, row)),
    M.selection(command)[1] or attachment("selection", text_of(first, last), first, rows(first, last)),
  }
end

function M.describe(attached)
  local title = attached.name and (KINDS[attached.kind] or "") .. attached.name or attached.kind
  local language = attached.language and attached.language .. ", " or ""
  return (("%s (%s%d bytes)"):format(title, language, #attached.text):gsub("%c", " "))
end

---@param attached sidecar.Attachment[]
---@return sidecar.Problem?
function M.problem_with(attached)
  for _, each in ipairs(attached) do
    if each.text:find("\0", 1, true) then
      return { message = each.name .. " is binary, not text." }
    elseif vim.fn.strchars(each.text) > MAX_CHARS then
      local message = each.name .. " is over the limit of 1,000,000 characters."
      return { message = message, fix = "Select the part that matters." }
    end
  end
end

---Where a line of an attachment is, unless its buffer has gone or has changed there.
---@return integer? buffer, integer? row
function M.origin(attached, line)
  local origin = origins[attached.name]
  if not (origin and api.nvim_buf_is_loaded(origin.buffer)) then
    return nil
  end
  if attached.kind == "diagnostic" then
    return origin.buffer, origin.row
  end
  local row = origin.row + line - 1
  local now = api.nvim_buf_get_lines(origin.buffer, row - 1, row, false)[1]
  local sent = vim.split(attached.text, "\n", { plain = true })[line]
  if now and sent and now:find(sent, 1, true) then
    return origin.buffer, row
  end
end

return M
