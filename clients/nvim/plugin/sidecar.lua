if vim.g.loaded_sidecar then
  return
end
vim.g.loaded_sidecar = true

vim.api.nvim_create_user_command("Sidecar", function(command)
  if vim.fn.has("nvim-0.10") == 0 then
    return vim.notify("Sidecar needs Neovim 0.10 or later.", vim.log.levels.ERROR)
  end
  require("sidecar.commands").run(command)
end, {
  desc = "Search the web, or ask a model that can",
  nargs = "*",
  bang = true,
  range = true,
  complete = function(lead, line, position)
    return require("sidecar.commands").complete(lead, line:sub(1, position))
  end,
})
