-- The user's own search, which needs no model and asks no permission.

local holds = require("sidecar.holds")
local render = require("sidecar.render")

local M = {}

---@param chat sidecar.Chat
function M.run(chat, query)
  vim.api.nvim_set_current_win(chat.results:open())
  chat:enqueue(function()
    local cancel
    local function show(problem, found)
      if chat.cancel_search == cancel then -- A newer search has the window otherwise.
        chat.cancel_search = nil
        chat.results:show(problem and render.failed_search(query, problem) or render.results(query, found))
        chat.results:scroll_to_first_link()
      end
    end

    chat.cancel_search = nil
    chat.results:show(render.searching(query))
    local problem = chat:connect()
    -- The chat may have had a provider of its own, such as a folder.
    problem = problem or chat.session and chat.session.deleted and holds.DELETED
    if problem then
      return show(problem)
    end
    local params = { query = query, sessionId = chat.session_id, slot = "results" }
    cancel = chat.connection:request("search/query", params, show)
    chat.cancel_search = cancel
  end)
end

return M
