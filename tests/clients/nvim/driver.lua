-- Runs each JSON line of stdin as Lua, and answers on stdout. It stands in for the user's interface too.

_G.seen = { notices = {}, pickers = {}, opened = {}, builtin_select = vim.ui.select }

vim.notify = function(text)
  table.insert(seen.notices, text)
end
vim.ui.open = function(url)
  table.insert(seen.opened, url)
end
vim.ui.select = function(items, options, on_choice)
  local labels = vim.tbl_map(options.format_item, items)
  table.insert(seen.pickers, {
    prompt = options.prompt,
    labels = labels,
    choose = function(number)
      on_choice(items[number], number)
    end,
  })
end

---"chat" is the tab page's first, and "chat.2" its second.
function seen.text(name)
  local kind, number = name:match("^(%a+)(.*)$")
  local buffer = vim.fn.bufnr(("^sidecar://%s/%d%s$"):format(kind, vim.api.nvim_get_current_tabpage(), number))
  return table.concat(vim.fn.getbufline(buffer, 1, "$"), "\n")
end

local unfinished = ""
vim.fn.stdioopen({
  on_stdin = function(channel, lines)
    lines[1] = unfinished .. lines[1]
    unfinished = table.remove(lines)
    for _, line in ipairs(lines) do
      local request = vim.json.decode(line)
      local ok, value = pcall(function()
        return assert(loadstring(request.code))(unpack(request.arguments))
      end)
      vim.fn.chansend(channel, vim.json.encode({ ok = ok, value = value }) .. "\n")
    end
  end,
})
