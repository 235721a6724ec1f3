-- The user's own search, of the web or of installed packages. It needs no model and asks no permission.

local holds = require("sidecar.holds")
local render = require("sidecar.render")

local M = {}

---@param chat sidecar.Chat
---@param as_lines fun(query: string, found: table): sidecar.Line[]
local function run(chat, method, params, as_lines)
  local query = params.query
  vim.api.nvim_set_current_win(chat.results:open())
  chat:enqueue(function()
    local cancel
    local function show(problem, found)
      if chat.cancel_search == cancel then -- A newer search has the window otherwise.
        chat.cancel_search = nil
        chat.results:show(problem and render.failed_search(query, problem) or as_lines(query, found))
        chat.results:scroll_to_first_link()
      end
    end

    chat.cancel_search = nil
    chat.results:show(render.searching(query))
    local problem = chat:connect()
    -- The chat may have had a provider of its own, such as a folder.
    problem = problem or method == "search/query" and chat.session and chat.session.deleted and holds.DELETED
    if problem then
      return show(problem)
    end
    params.slot, params.sessionId = "results", method == "search/query" and chat.session_id or nil
    cancel = chat.connection:request(method, params, show)
    chat.cancel_search = cancel
  end)
end

function M.run(chat, query)
  run(chat, "search/query", { query = query }, render.results)
end

---@param document? string The URI of the file in which the name stands.
function M.look_up(chat, query, document)
  run(chat, "docs/search", { query = query, document = document }, render.entries)
end

---The word under the cursor with what qualifies it: `os.path` in `os.path.join`.
---@return string?
function M.name_under_cursor()
  local line, column = vim.api.nvim_get_current_line(), vim.fn.col(".")
  local rest = line:match("^[%w_$]+", column)
  return rest and (line:sub(1, column - 1) .. rest):match("[%a_$][%w_$.]*$")
end

return M
