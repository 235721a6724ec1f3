import re
from pathlib import Path

from tests.support.http_server import html_reply
from tests.support.projects import kitchen, write
from tests.support.vendors import Page

DOCS = Path(__file__).parents[3] / "docs" / "editors.md"


async def test_the_stock_lsp_client_runs_the_documented_search_with_no_plugin(start_neovim, searx):
    example = re.search(r"## Without the plugin.*?```lua\n(.*?)```", DOCS.read_text(), re.DOTALL)[1]
    nvim = await start_neovim(plugin=False)
    await nvim.lua("vim.print = function(value) seen.printed = value end")
    await nvim.lua(example)

    results = await nvim.until("seen.printed")
    assert [result["title"] for result in results] == ["Title 1", "Title 2", "Title 3"]
    assert searx.queries == ["tides"]
    assert await nvim.lua("return vim.fn.exists(':Sidecar')") == 0


async def test_a_search_lists_results_and_enter_opens_one(nvim, searx):
    await nvim.run('Sidecar search marées  "a|b" 100%')
    shown = await nvim.shows("results", "home answered")
    assert "[2] Title 2\n    https://example.org/2\n    Snippet 2." in shown
    assert searx.queries == ['marées "a|b" 100%']

    await nvim.type("<CR>4j<CR>")
    await nvim.until("seen.opened", lambda urls: urls == ["https://example.org/1", "https://example.org/2"])


async def test_a_selection_is_searched_for(nvim, searx):
    await nvim.lua("vim.api.nvim_buf_set_lines(0, 0, -1, false, { 'error: déjà', '  vu; at line 3' })")
    await nvim.type("wwvj0wl:Sidecar search<CR>")
    await nvim.shows("results", "home answered")
    assert searx.queries == ["déjà vu"]


async def test_nothing_found_nothing_searched_and_a_failure_read_differently(nvim, home, searx):
    searx.results = []
    await nvim.run("Sidecar search one")
    await nvim.shows("results", "The search ran and found nothing.")

    searx.script(html_reply("Forbidden", 403))
    await nvim.run("Sidecar search two")
    assert "search.formats" in await nvim.shows("results", "The search failed.")

    home.configure("")
    await nvim.run("Sidecar search three")
    assert "sidecar setup" in await nvim.shows("results", "Nothing was searched.")


async def test_a_newer_search_or_stop_ends_the_one_that_runs(nvim, home, searx):
    home.add("[search]\ndeadline = 60\n")
    searx.hold()
    await nvim.run("Sidecar search old")
    await searx.arrived(1)
    await nvim.run("Sidecar search new")
    await searx.hung_up(1)
    await searx.arrived(2)
    assert await nvim.shows("results", "new") == "Search: new\n\nSearching…"

    await nvim.run("normal \x03")  # CTRL-C
    await searx.hung_up(2)
    await nvim.shows("results", "Search: new\n\nStopped.")


async def test_a_pages_text_stays_text(nvim, searx):
    modeline = "vim: set tabstop=13 :"
    searx.results = [Page("%{execute('let g:ran = 1')}", "https://example.org/a|b", modeline)]
    await nvim.run("set modeline", "Sidecar search anything")
    shown = await nvim.shows("results", modeline)
    await nvim.run("edit", "doautocmd BufEnter", "redraw")

    assert "[1] %{execute('let g:ran = 1')}" in shown
    assert await nvim.shows("results", modeline) == shown
    assert await nvim.lua("return { vim.bo.tabstop, vim.fn.exists('g:ran'), vim.bo.modifiable }") == [
        8,
        0,
        False,
    ]


async def test_a_result_from_a_folder_opens_beside_the_list(nvim, home, tmp_path):
    manual = tmp_path / "a %b #c | $HOME.md"
    manual.write_text("# Tides\n\nThe Moon raises two tides a day.\n")
    home.configure(f'[providers.manuals]\nkind = "folder"\npath = "{tmp_path}"\n')
    await nvim.run("Sidecar search moon")
    await nvim.shows("results", "manuals answered")
    await nvim.type("<CR>")

    await nvim.until("vim.api.nvim_buf_get_name(0)", lambda name: name == str(manual.resolve()))
    assert await nvim.lua("return vim.fn.winnr('$')") == 2


async def test_the_stock_lsp_client_gets_code_actions_and_opens_the_result(daemon, start_neovim, searx):
    nvim = await start_neovim(plugin=False)
    await nvim.run("edit app.py", "call setline(1, 'é😀 = os.fork()')")
    await nvim.lua("vim.lsp.start({ cmd = vim.lsp.rpc.connect(...) })", str(daemon.socket))
    await nvim.until("#vim.lsp.get_clients({ bufnr = 0 }) > 0")
    await nvim.type("fov6l<Cmd>lua vim.lsp.buf.code_action()<CR>")
    await nvim.pick('Search the web for "python os.fork"')
    await nvim.until("vim.fn.getline(1)", lambda line: line == "# Search: python os.fork")


async def test_the_name_under_the_cursor_is_looked_up_and_enter_opens_its_line(nvim, tmp_path):
    project = kitchen(tmp_path.resolve())
    write(project.path, {"tea.py": "import kettle as k\nk.Kettle.descale(1)\n"})
    await nvim.run(f"cd {project.path}")
    await nvim.run("edit tea.py")
    await nvim.type("jfK:Sidecar docs<CR>")
    assert "[1] kettle.Kettle (kettle 1.0)" in await nvim.shows("results", "An electric kettle")
    await nvim.type("<CR>")
    await nvim.until("vim.api.nvim_get_current_line()", lambda line: line == "class Kettle(_Vessel):")
