-- `:Sidecar`: its subcommands, their arguments and their completion.

local ask = require("sidecar.ask")
local attachments = require("sidecar.attachments")
local code = require("sidecar.code")
local notify = require("sidecar.notify")
local search = require("sidecar.search")
local settings = require("sidecar.settings")
local tabs = require("sidecar.tabs")
local talk = require("sidecar.talk")

local M = {}

local function run_search(chat, words, command)
  local selection = attachments.selected_text(command)
  local query = vim.trim(((words or "") .. " " .. (selection or "")):gsub("%s+", " "))
  if query ~= "" then
    return search.run(chat, query)
  end
  vim.ui.input({ prompt = "Search: " }, function(text)
    if text and text:match("%S") then
      search.run(chat, text)
    end
  end)
end

local function run_docs(chat, words, command)
  local name = not words and (attachments.selected_text(command) or search.name_under_cursor())
  if words or name then
    local is_a_file = name and vim.bo.buftype == "" and vim.api.nvim_buf_get_name(0) ~= ""
    return search.look_up(chat, words or name, is_a_file and vim.uri_from_bufnr(0) or nil)
  end
  vim.ui.input({ prompt = "Look up: " }, function(text)
    if text and text:match("%S") then
      search.look_up(chat, text)
    end
  end)
end

local function run_insert(chat, _, command)
  code.insert_here(chat.transcript, command.range > 0 and { command.line1, command.line2 } or nil)
end

-- One without `values` takes any text.
local SUBCOMMANDS = {
  search = { run = run_search },
  docs = { run = run_docs },
  ask = { run = ask.ask },
  diagnostic = { run = ask.diagnostic },
  file = { run = ask.file },
  insert = { run = run_insert, values = {} },
  model = { run = settings.model },
  toggle = { run = settings.toggle, values = settings.SEARCH },
  read = { run = settings.read, values = settings.SEARCH },
  mode = { run = settings.mode, values = settings.MODES },
  retry = { run = talk.retry, values = {} },
  stop = { run = talk.stop, values = {} },
  chat = { run = talk.open, values = {} },
  new = { run = talk.new, values = {} },
  resume = { run = talk.resume, values = {} },
}
local NAMES = vim.fn.sort(vim.tbl_keys(SUBCOMMANDS))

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
  subcommand.run(tabs.current(), words, command)
end

---@param lead string The word being typed.
---@param line string The command line, up to the cursor.
function M.complete(lead, line)
  local before = vim.trim(line:sub(1, #line - #lead):match("Si%a*!?%s(.*)$") or "")
  local candidates = before == "" and NAMES or vim.tbl_get(SUBCOMMANDS, before, "values") or {}
  return vim.tbl_filter(function(candidate)
    return vim.startswith(candidate, lead)
  end, candidates)
end

return M
