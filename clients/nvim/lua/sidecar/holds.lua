-- Why a chat may not send: a message must never go out under other settings than the user chose.

local M = {}

local START_ANOTHER = "Start another with :Sidecar new, which has the default settings."

---The write of a setting failed. Only a later write of that setting lifts this.
---@param chat sidecar.Chat
---@param command string The subcommand that sets it.
function M.unconfirmed(chat, command)
  chat.holds[command] = {
    message = ("Not sent: your last :Sidecar %s was not confirmed."):format(command),
    fix = "Run it again, with the value that you want.",
  }
end

function M.confirmed(chat, command)
  chat.holds[command] = nil
end

---@param cause sidecar.Problem
function M.not_copied(chat, cause)
  local message = "This chat did not get the settings of the first. " .. cause.message
  chat.holds.not_copied = { message = message, fix = "Close this window, and go on in the first chat." }
end

---A deleted session reads like a new one with default settings, but has been written and is not listed.
---@return sidecar.Problem?
local function deletion(chat, session)
  if session.revision == 0 or not session.provisional or session.title or next(session.settings) then
    return nil
  end
  local problem, list = chat:call_daemon("session/list", vim.empty_dict())
  if problem then
    return problem
  end
  local is_listed = vim.iter(list.sessions):any(function(listed)
    return listed.sessionId == session.sessionId
  end)
  return not is_listed and { message = "This chat was deleted.", fix = START_ANOTHER } or nil
end

---Within a step, reads the session. A deleted one is a problem, since any write would bring it back.
---@return sidecar.Problem?, table?
function M.living_session(chat)
  local problem, session = chat:call("session/get")
  return problem or deletion(chat, session), session
end

---Within a step, reads the session, and says what keeps it from sending.
---@return sidecar.Problem?, table?
function M.check(chat)
  local problem, session = M.living_session(chat)
  local _, hold = next(chat.holds)
  return problem or hold, session
end

return M
