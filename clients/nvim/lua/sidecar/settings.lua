-- The commands that change a tab's settings. What they report is what the daemon has stored.

local notify = require("sidecar.notify")

local M = {}

M.SEARCH = { "on", "off", "auto" }
M.MODES = { "chat", "search", "brainstorm", "grammar", "tone" }

local MODE_MEANINGS = {
  chat = "the model decides whether to search",
  search = "every answer comes from a search",
  brainstorm = "ideas, with no search",
  grammar = "corrects the text you send",
  tone = "rewrites the text you send",
}

local function update(tab, change)
  local problem, session = tab:call("session/update", change)
  if problem then
    return notify.warn({ message = "Not changed. " .. problem.message, fix = problem.fix })
  end
  tab:confirm(session)
  notify.info(tab:describe())
end

---@param tab sidecar.Tab
---@param wanted? "on"|"off"|"auto" Left out: off, unless it is off already.
function M.toggle(tab, wanted)
  tab:enqueue(function()
    if not wanted then
      local problem, session = tab:call("session/get")
      if problem then
        return notify.warn({ message = "Not changed. " .. problem.message, fix = problem.fix })
      end
      wanted = session.effective.search == "off" and "on" or "off"
    end
    update(tab, wanted == "auto" and { unset = { "search" } } or { set = { search = wanted } })
  end)
end

---@param tab sidecar.Tab
---@param wanted? "on"|"off"|"auto" Left out: on.
function M.read(tab, wanted)
  tab:enqueue(function()
    update(tab, wanted == "auto" and { unset = { "read" } } or { set = { read = wanted or "on" } })
  end)
end

---@param tab sidecar.Tab
---@param mode? string Left out, the user picks one.
function M.mode(tab, mode)
  local function set(chosen)
    if chosen then
      tab:enqueue(function()
        update(tab, { set = { mode = chosen } })
      end)
    end
  end
  if mode then
    return set(mode)
  end
  vim.ui.select(M.MODES, {
    prompt = "Mode of this chat",
    kind = "sidecar.mode",
    format_item = function(each)
      return ("%-10s  %s"):format(each, MODE_MEANINGS[each])
    end,
  }, set)
end

return M
