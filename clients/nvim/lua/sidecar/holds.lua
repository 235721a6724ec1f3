-- Why a chat may not send: a message must never go out under other settings than the user chose.

local M = {}

M.DELETED = {
  message = "This chat was deleted.",
  fix = "Start another with :Sidecar new, which has the default settings.",
}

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

---Within a step, reads the session. A deleted one is a problem, since any write would bring it back.
---@return sidecar.Problem?, table?
function M.living_session(chat)
  local problem, session = chat:call("session/get")
  if session and session.deleted then
    return M.DELETED, session
  end
  return problem, session
end

---Within a step, reads the session, and says what keeps it from sending.
---@return sidecar.Problem?, table?
function M.check(chat)
  local problem, session = M.living_session(chat)
  local _, hold = next(chat.holds)
  return problem or hold, session
end

return M
