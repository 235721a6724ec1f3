-- The user's own search, which needs no model and asks no permission.

local render = require("sidecar.render")

local M = {}

---@param tab sidecar.Tab
function M.run(tab, query)
  vim.api.nvim_set_current_win(tab.results:open())
  tab:enqueue(function()
    local cancel
    local function show(problem, found)
      if tab.cancel_search == cancel then -- A newer search has the window otherwise.
        tab.cancel_search = nil
        tab.results:show(problem and render.failed_search(query, problem) or render.results(query, found))
        tab.results:scroll_to_first_link()
      end
    end

    tab.cancel_search = nil
    tab.results:show(render.searching(query))
    local problem = tab:connect()
    if problem then
      return show(problem)
    end
    local params = { query = query, sessionId = tab.session_id, slot = "results" }
    cancel = tab.connection:request("search/query", params, show)
    tab.cancel_search = cancel
  end)
end

return M
