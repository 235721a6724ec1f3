-- `:Sidecar`: its subcommands, their arguments and their completion.

local Tab = require("sidecar.tab")
local chat = require("sidecar.chat")
local notify = require("sidecar.notify")
local search = require("sidecar.search")
local settings = require("sidecar.settings")

local M = {}

local function prompt(options, on_text)
  vim.ui.input(options, function(text)
    if text and text:match("%S") then
      on_text(text)
    end
  end)
end

local function run_search(tab, words, selection)
  local query = vim.trim(((words or "") .. " " .. (selection or "")):gsub("%s+", " "))
  if query ~= "" then
    return search.run(tab, query)
  end
  prompt({ prompt = "Search: " }, function(text)
    search.run(tab, text)
  end)
end

local function run_ask(tab, words, selection)
  if words or selection then
    return chat.ask(tab, words and selection and words .. "\n\n" .. selection or words or selection)
  end
  prompt({ prompt = "Ask: ", default = tab.unsent }, function(text)
    chat.ask(tab, text)
  end)
end

-- One without `values` takes any text.
local SUBCOMMANDS = {
  search = { run = run_search },
  ask = { run = run_ask },
  toggle = { run = settings.toggle, values = settings.SEARCH },
  read = { run = settings.read, values = settings.SEARCH },
  mode = { run = settings.mode, values = settings.MODES },
  retry = { run = chat.retry, values = {} },
  stop = { run = chat.stop, values = {} },
  chat = { run = chat.open, values = {} },
  new = { run = chat.new, values = {} },
  resume = { run = chat.resume, values = {} },
}
local NAMES = vim.fn.sort(vim.tbl_keys(SUBCOMMANDS))

---A command is told of lines alone. Where they are those of the last selection, that says which columns.
local function selected_text(command)
  if command.range == 0 then
    return nil
  end
  local from, to = vim.fn.getpos("'<"), vim.fn.getpos("'>")
  local is_visual = command.range == 2 and from[2] == command.line1 and to[2] == command.line2
  local lines = vim.api.nvim_buf_get_lines(0, command.line1 - 1, command.line2, false)
  if is_visual and vim.fn.visualmode():match("^[v\22]") then
    to[3] = math.min(to[3], #lines[#lines] + 1) -- After `$`, it is past any line's end.
    lines = vim.fn.getregion(from, to, { type = vim.fn.visualmode() })
  end
  return table.concat(lines, "\n")
end

---@param command table What Neovim gives a user command.
function M.run(command)
  local name, rest = vim.trim(command.args):match("^(%S*)%s*(.*)$")
  local subcommand, words = SUBCOMMANDS[name == "" and "chat" or name], rest ~= "" and rest or nil
  if not subcommand then
    local fix = ("Use one of: %s."):format(table.concat(NAMES, ", "))
    return notify.warn({ message = ("There is no command `%s`."):format(name), fix = fix })
  end
  local values = subcommand.values
  if words and values and not vim.list_contains(values, words) then
    local takes = #values > 0 and "one of: " .. table.concat(values, ", ") or "no argument"
    return notify.warn({ message = ("`%s` takes %s."):format(name, takes) })
  end
  subcommand.run(Tab.current(), words, selected_text(command))
end

---@param lead string The word being typed.
---@param line string The command line, up to the cursor.
function M.complete(lead, line)
  local before = vim.trim(line:sub(1, #line - #lead):match("Si%a*%s(.*)$") or "")
  local candidates = before == "" and NAMES or vim.tbl_get(SUBCOMMANDS, before, "values") or {}
  return vim.tbl_filter(function(candidate)
    return vim.startswith(candidate, lead)
  end, candidates)
end

return M
