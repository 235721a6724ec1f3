-- Permission questions, put through `vim.ui.select` one at a time.

local notify = require("sidecar.notify")

local M = {}

local LABELS = {
  once = "Allow once",
  session = "Allow in this chat",
  always = "Always allow",
  deny = "Don't allow",
  never = "Never allow",
}

-- The first is on screen, or about to be.
local queue = {}
-- The question inside a `vim.ui.select` that does not return until it is answered, as Neovim's own.
local blocking

local function request_of(question)
  local origins = #question.origins > 0 and table.concat(question.origins, ", ") or "your folder"
  if question.urls then
    return ("Allow reading these results? A remembered choice covers all sites. %s"):format(
      table.concat(question.urls, " ")
    )
  elseif question.url then
    return ("Allow reading a page at %s? %s"):format(origins, question.url)
  end
  return ('Allow a search at %s? "%s"'):format(origins, question.query)
end

---The model's words come last, so that they cannot pass for Sidecar's.
function M.wording(question)
  return (question.warning and question.warning .. " " or "") .. request_of(question)
end

local show_next

local function close(entry, choice)
  entry.is_closed = true
  queue = vim.tbl_filter(function(other)
    return other ~= entry
  end, queue)
  entry.on_choice(choice)
  vim.schedule(show_next)
end

local function is_typing()
  return vim.api.nvim_get_mode().mode:match("^[iRct]") ~= nil
end

function show_next()
  local entry = queue[1]
  if not entry or entry.is_shown or blocking then
    return
  end
  if is_typing() then -- Keys meant for a buffer must not give consent.
    vim.api.nvim_create_autocmd("ModeChanged", { once = true, callback = vim.schedule_wrap(show_next) })
    return
  end
  entry.is_shown, blocking = true, entry
  vim.cmd.redraw()
  local shown, fault = pcall(vim.ui.select, entry.question.choices, {
    prompt = M.wording(entry.question),
    kind = "sidecar.permission",
    format_item = function(choice)
      return LABELS[choice] or choice
    end,
  }, function(choice)
    if not entry.is_closed then
      close(entry, choice or "deny")
    elseif choice then
      notify.warn({ message = "That question was withdrawn, so your answer was not used." })
    end
  end)
  blocking = nil
  vim.schedule(show_next)
  if not shown and not entry.is_closed then
    close(entry, "deny")
    notify.warn({ message = ("The question was not answered: %s"):format(fault) })
  end
end

---@param on_choice fun(choice: string) Called once, and never at once. Withdrawn or dismissed is "deny".
---@return fun() withdraw
function M.ask(question, on_choice)
  local entry = { question = question, on_choice = on_choice }
  table.insert(queue, entry)
  vim.schedule(show_next)
  return function()
    if entry.is_closed then
      return
    end
    close(entry, "deny")
    -- `vim.ui.select` has no way to close a picker, but one that is waiting for keys can be sent one.
    if blocking == entry then
      vim.api.nvim_input("<Esc>")
    end
  end
end

return M
