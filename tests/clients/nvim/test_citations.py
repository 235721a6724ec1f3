import threading

from tests.support import cited
from tests.support.fake_model import HELLO, calls, says

SEARCH = calls("web_search", query="tides")
FLOATS = """vim.iter(vim.api.nvim_list_wins())
  :filter(function(window) return vim.api.nvim_win_get_config(window).relative ~= '' end)
  :map(function(window) return vim.fn.getbufline(vim.fn.winbufnr(window), 1, '$') end):totable()"""
HIGHLIGHTED = """local group = ...
return vim.iter(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true }))
  :filter(function(mark) return mark[4].hl_group == group end)
  :map(function(mark) return vim.fn.getline(mark[2] + 1):sub(mark[3] + 1, mark[4].end_col) end):totable()"""
SIGNS = """local marks = vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true, type = 'virt_text' })
return vim.tbl_map(function(mark)
  return vim.fn.getline(mark[2] + 1):sub(mark[3] - 2, mark[3]) .. mark[4].virt_text[1][1]
end, marks)"""


async def resume(nvim, home, answer):
    await nvim.run("Sidecar ask Ferry?")
    await nvim.shows("chat", HELLO)
    await nvim.until("require('sidecar').statusline()", lambda status: "answering" not in status)
    cited.put_in_place_of_the_last_answer(home, answer)
    await nvim.run("Sidecar resume")
    _, [label] = await nvim.picker()
    await nvim.pick(label)
    return await nvim.shows("chat", answer.text)


async def test_each_standing_has_its_own_sign_and_leads_to_its_passage(nvim, model, home):
    shown = await resume(nvim, home, cited.ANSWER)
    for words in [
        "Not in the sources: --lunar, 5\n",
        "contradict: Dogs are welcome [1].\n    [1] “Dogs are not allowed on the <b>deck</b>.”",
        cited.WARNING.message,
        f"[3] Quay\n    {cited.QUAY}\n[4] News (not cited)",
        f"not read: {cited.FERRY}, {cited.FARES} (Reading is denied.)",
        "status 404",
    ]:
        assert words in shown
    assert await nvim.lua(SIGNS) == ["[1]✓", ".** (see 3)", "[1]?", "1]. (see 2)", "[2]?", "[1]✗"]
    assert await nvim.lua(HIGHLIGHTED, "SidecarUnsupported") == ["--lunar", "5"]
    assert await nvim.lua(HIGHLIGHTED, "SidecarContradicted") == ["Dogs are welcome [1]."]
    assert await nvim.lua(HIGHLIGHTED, "SidecarCitation") == ["[2]", "[2]"]

    await nvim.type("gg/noon<CR>K")
    assert await nvim.until(FLOATS) == [
        ["[1] Verified", "“The ferry leaves at noon.”", f"{cited.FERRY}#times"]
    ]
    await nvim.type("<CR>/coffee<CR><CR>/lovely<CR><CR>")
    opened = await nvim.until("seen.opened", lambda urls: len(urls) == 3)
    assert opened == [cited.NOON.url, cited.CAFE.url, cited.FARES]


async def test_an_answer_of_an_earlier_release_keeps_its_marks(nvim, model, home):
    await resume(nvim, home, cited.EARLIER_ANSWER)
    assert await nvim.lua(HIGHLIGHTED, "SidecarUnsupported") == ["It has 9 decks."]
    assert (await nvim.lua(HIGHLIGHTED, "SidecarCitation"), await nvim.lua(SIGNS)) == (["[1]"], [])


async def test_a_stopped_answer_says_that_it_is_unchecked(nvim, model):
    model.script(SEARCH, says("Atlantis has 99 tides [1].", threading.Event()))
    await nvim.run("Sidecar ask Tides?")
    await nvim.pick("Allow once")
    await nvim.shows("chat", "99 tides")
    await nvim.run("Sidecar stop")
    await nvim.shows("chat", "Stopped.\nThe answer was not finished, so its citations are unchecked.")
