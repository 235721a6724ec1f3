-- Telling the windows that show a chat from those that the user edits in.

local api = vim.api

local M = {}

local function owner_of(window)
  return vim.b[api.nvim_win_get_buf(window)].sidecar_chat
end

local function is_floating(window)
  return api.nvim_win_get_config(window).relative ~= ""
end

---@param owner? string The label of a chat. Left out, any will do.
---@return integer?
function M.of_a_chat(page, owner)
  return vim.iter(api.nvim_tabpage_list_wins(page)):find(function(window)
    local found = not is_floating(window) and owner_of(window)
    return found and found == (owner or found)
  end)
end

---The window that the user came from, if it will do, or else the first that shows an ordinary buffer.
---@return integer?
function M.for_editing()
  local previous = vim.fn.win_getid(vim.fn.winnr("#"))
  return vim.iter({ previous, unpack(api.nvim_tabpage_list_wins(0)) }):find(function(window)
    return window ~= 0 and not is_floating(window) and vim.bo[api.nvim_win_get_buf(window)].buftype == ""
  end)
end

return M
