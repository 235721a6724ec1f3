-- The commands that change a chat's settings. What they report is what the daemon has stored.

local holds = require("sidecar.holds")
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

local function not_changed(chat, command, problem)
  holds.unconfirmed(chat, command)
  if chat.turn then
    chat.turn.cancel() -- It would go on under settings that the user gave up.
  end
  notify.warn({ message = "Not changed. " .. problem.message, fix = notify.fix_of(problem) })
end

---Within a step. A turn also raises the revision, so only a deletion stops the write.
local function write(chat, params, revision)
  params.ifRevision = revision
  local problem, session = chat:call("session/update", params)
  local newer = problem and problem.session
  if newer and not newer.deleted then
    return write(chat, params, newer.revision)
  end
  return problem, session
end

---Within a step.
---@param command string The subcommand that was given.
---@param change table|fun(session: table): table The params of `session/update`.
local function update(chat, command, change)
  local problem, session = holds.living_session(chat)
  if not problem then
    problem, session = write(chat, type(change) == "function" and change(session) or change, session.revision)
  end
  if problem then
    return not_changed(chat, command, problem)
  end
  holds.confirmed(chat, command)
  chat:confirm(session)
  notify.info(chat:describe())
end

local function switch(name, wanted)
  return wanted == "auto" and { unset = { name } } or { set = { [name] = wanted } }
end

---@param chat sidecar.Chat
---@param wanted? "on"|"off"|"auto" Left out: off, unless it is off already.
function M.toggle(chat, wanted)
  chat:enqueue(function()
    update(chat, "toggle", function(session)
      return switch("search", wanted or (session.effective.search == "off" and "on" or "off"))
    end)
  end)
end

---@param chat sidecar.Chat
---@param wanted? "on"|"off"|"auto" Left out: on.
function M.read(chat, wanted)
  chat:enqueue(function()
    update(chat, "read", switch("read", wanted or "on"))
  end)
end

---@param chat sidecar.Chat
---@param mode? string Left out, the user picks one.
function M.mode(chat, mode)
  local function set(chosen)
    if chosen then
      chat:enqueue(function()
        update(chat, "mode", { set = { mode = chosen } })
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

local function pick_model(models, on_choice)
  vim.ui.select(models, {
    prompt = "Model of this chat",
    kind = "sidecar.model",
    format_item = function(model)
      local place = model.baseUrl and ("%s at %s"):format(model.name, model.baseUrl) or model.path
      return ("%s  %s"):format(model.id, place)
    end,
  }, on_choice)
end

---@param chat sidecar.Chat
---@param id? string Left out, the user picks one.
function M.model(chat, id)
  chat:enqueue(function()
    local problem, list = chat:call_daemon("model/list", {})
    if problem and id then
      return not_changed(chat, "model", problem)
    elseif problem or #list.models == 0 then
      return notify.warn(problem or { message = "No model is set.", fix = "See `sidecar model --help`." })
    end
    local ids = vim.tbl_map(function(model)
      return model.id
    end, list.models)
    if not id then
      vim.schedule_wrap(pick_model)(list.models, function(model)
        return model and M.model(chat, model.id)
      end)
    elseif vim.list_contains(ids, id) then
      update(chat, "model", { set = { model = id } })
    else
      local fix = ("Use one of: %s."):format(table.concat(ids, ", "))
      notify.warn({ message = ("Not changed. There is no model `%s`."):format(id), fix = fix })
    end
  end)
end

return M
