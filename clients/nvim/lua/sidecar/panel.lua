-- A read-only buffer of rendered lines. The panels of a chat take turns in one side window.

local claims = require("sidecar.claims")
local code = require("sidecar.code")
local links = require("sidecar.links")
local windows = require("sidecar.windows")

local api = vim.api

local FILETYPE = "sidecar"
local NARROWEST_FOR_A_COLUMN = 120
local NAMESPACE = api.nvim_create_namespace("sidecar")

local HIGHLIGHTS = {
  SidecarHeading = "Title",
  SidecarTitle = "Function",
  SidecarUrl = "Underlined",
  SidecarCitation = "Special",
  SidecarVerified = "DiagnosticOk",
  SidecarFound = "Comment",
  SidecarCode = "String",
  SidecarNote = "Comment",
  SidecarWarning = "DiagnosticWarn",
  SidecarError = "DiagnosticError",
  SidecarUnsupported = "DiagnosticUnderlineWarn",
  SidecarContradicted = "DiagnosticUnderlineError",
}
local WINDOW_OPTIONS = {
  wrap = true,
  linebreak = true,
  breakindent = true,
  smoothscroll = true,
  number = false,
  relativenumber = false,
  list = false,
  spell = false,
  foldenable = false,
  signcolumn = "no",
  colorcolumn = "",
  winbar = "%<%{v:lua.require'sidecar'.statusline()}",
}
local KEYS = {
  a = "Sidecar ask",
  s = "Sidecar search",
  r = "Sidecar retry",
  ["<C-c>"] = "Sidecar stop",
  q = "quit",
  ["g?"] = "help sidecar-keys",
}

for name, link in pairs(HIGHLIGHTS) do
  api.nvim_set_hl(0, name, { link = link, default = true })
end

---@class sidecar.Panel
---@field lines sidecar.Line[]
local Panel = {}
Panel.__index = Panel

---@param page integer The tab page.
---@param owner string The label of its chat.
function Panel.new(page, kind, owner)
  local name = ("sidecar://%s/%s"):format(kind, owner)
  return setmetatable({ page = page, owner = owner, name = name, lines = {} }, Panel)
end

---A column or a row of the screen, or half of the one that another chat has.
local function place_for_window(page)
  local is_wide = vim.o.columns >= NARROWEST_FOR_A_COLUMN
  local other = windows.of_a_chat(page)
  if other then
    return { split = is_wide and "below" or "right", win = other }
  end
  return is_wide and { split = "right", width = math.min(80, math.floor(vim.o.columns * 0.45)), win = -1 }
    or { split = "below", height = math.floor(vim.o.lines * 0.45), win = -1 }
end

---@param lowest_top? integer
local function scroll_down(window, lowest_top)
  api.nvim_win_call(window, function()
    vim.fn.cursor(vim.fn.line("$"), #vim.fn.getline("$"))
    if lowest_top and vim.fn.line("w0") > lowest_top then
      vim.fn.winrestview({ topline = lowest_top, skipcol = 0, lnum = lowest_top, col = 0 })
    end
  end)
end

---@return integer window
function Panel:open()
  if not self:_has_buffer() then
    self:_create_buffer()
  end
  local window = self:_windows()[1]
  if window then
    return window
  end
  window = windows.of_a_chat(self.page, self.owner)
  if window then
    api.nvim_win_set_buf(window, self.buffer)
  else
    window = api.nvim_open_win(self.buffer, false, place_for_window(self.page))
  end
  for name, value in pairs(WINDOW_OPTIONS) do
    vim.wo[window][0][name] = value
  end
  api.nvim_win_call(window, function()
    vim.bo.filetype = FILETYPE -- Last, so that the user's own settings for it win.
  end)
  return window
end

---Rewrites the buffer from the first line that is new. A cursor on the last line stays on the last line.
---@param lines sidecar.Line[]
---@param must_stay? integer A row that following the end must not push off the top of a window.
function Panel:show(lines, must_stay)
  local kept = 0
  while lines[kept + 1] and lines[kept + 1] == self.lines[kept + 1] do
    kept = kept + 1
  end
  self.lines = vim.list_slice(lines)
  if self:_has_buffer() then
    local last = api.nvim_buf_line_count(self.buffer)
    local following = {}
    for _, window in ipairs(self:_windows()) do
      following[window] = vim.fn.line(".", window) == last and vim.fn.line("w0", window) or nil
    end
    self:_write(kept)
    for window, top in pairs(following) do
      scroll_down(window, must_stay and math.max(must_stay, top))
    end
  end
  vim.cmd("redrawstatus!")
end

function Panel:scroll_to_end()
  for _, window in ipairs(self:_windows()) do
    scroll_down(window)
  end
end

function Panel:scroll_to_first_link()
  local row = vim.iter(ipairs(self.lines)):find(function(_, line)
    return line.link ~= nil
  end)
  for _, window in ipairs(self:_windows()) do
    api.nvim_win_call(window, function()
      vim.fn.winrestview({ topline = 1, lnum = row or 1, col = 0 })
    end)
  end
end

function Panel:is_shown()
  return #self:_windows() > 0
end

function Panel:dispose()
  if self.buffer and api.nvim_buf_is_valid(self.buffer) then
    api.nvim_buf_delete(self.buffer, { force = true })
  end
end

function Panel:_has_buffer()
  return self.buffer ~= nil and api.nvim_buf_is_loaded(self.buffer)
end

function Panel:_windows()
  return vim.tbl_filter(function(window)
    return api.nvim_win_get_buf(window) == self.buffer
  end, api.nvim_tabpage_is_valid(self.page) and api.nvim_tabpage_list_wins(self.page) or {})
end

function Panel:_create_buffer()
  self:dispose()
  local buffer = api.nvim_create_buf(false, true)
  self.buffer, vim.b[buffer].sidecar_chat = buffer, self.owner
  vim.bo[buffer].modeline, vim.bo[buffer].undolevels = false, -1
  pcall(api.nvim_buf_set_name, buffer, self.name) -- A restored Vim session may hold the name.
  for key, command in pairs(KEYS) do
    vim.keymap.set("n", key, ("<Cmd>%s<CR>"):format(command), { buffer = buffer, nowait = true })
  end
  vim.keymap.set("n", "<CR>", function()
    self:_follow_link()
  end, { buffer = buffer, desc = "Open this source" })
  vim.keymap.set("n", "K", function()
    self:_show_proof()
  end, { buffer = buffer, desc = "Show the quotes for this sentence" })
  vim.keymap.set("n", "i", function()
    code.insert_beside(self:_at_cursor("block"))
  end, { buffer = buffer, desc = "Insert this code block" })
  api.nvim_create_autocmd("BufReadCmd", { -- `:edit` would leave it empty.
    buffer = buffer,
    callback = function()
      self:_write(0)
    end,
  })
  self:_write(0)
end

function Panel:_write(kept)
  local fresh = vim.list_slice(self.lines, kept + 1)
  local texts = vim.tbl_map(function(line)
    return line.text
  end, fresh)
  api.nvim_buf_clear_namespace(self.buffer, NAMESPACE, kept, -1)
  vim.bo[self.buffer].modifiable = true
  api.nvim_buf_set_lines(self.buffer, kept, -1, false, texts)
  vim.bo[self.buffer].modifiable = false
  for index, line in ipairs(fresh) do
    for _, span in ipairs(line.spans) do
      local mark = { end_col = span.to, hl_group = span.group }
      api.nvim_buf_set_extmark(self.buffer, NAMESPACE, kept + index - 1, span.from - 1, mark)
      if span.sign then
        local sign = { virt_text = { span.sign }, virt_text_pos = "inline" }
        api.nvim_buf_set_extmark(self.buffer, NAMESPACE, kept + index - 1, span.to, sign)
      end
    end
  end
end

---The `field` of the span under the cursor, or of the next one on its line, or of the line itself.
function Panel:_at_cursor(field)
  local line, column = self.lines[vim.fn.line(".")] or { spans = {} }, vim.fn.col(".")
  local span = vim.iter(line.spans):find(function(span)
    return span[field] and column <= span.to
  end)
  return (span or line)[field]
end

function Panel:_follow_link()
  local link = self:_at_cursor("link")
  if link then
    links.open(link)
  end
end

function Panel:_show_proof()
  local claim = self:_at_cursor("claim")
  local lines = claim and claims.proof(claim) or { "No checked sentence is here." }
  vim.lsp.util.open_floating_preview(lines, "", { border = "rounded", focus_id = "sidecar", max_width = 80 })
end

return Panel
