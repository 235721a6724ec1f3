import threading

from tests.support.fake_model import calls, says

SEARCH = calls("web_search", query="tides")
QUOTE_URL = "https://example.org/tides#:~:text=The%20Moon%20raises%20two%20tides%20a%20day"
FLOATS = """vim.iter(vim.api.nvim_list_wins())
  :filter(function(window) return vim.api.nvim_win_get_config(window).relative ~= '' end)
  :map(function(window) return vim.fn.getbufline(vim.fn.winbufnr(window), 1, '$') end):totable()"""
HIGHLIGHTED = """local group = ...
return vim.iter(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true }))
  :filter(function(mark) return mark[4].hl_group == group end)
  :map(function(mark) return vim.fn.getline(mark[2] + 1):sub(mark[3] + 1, mark[4].end_col) end):totable()"""


async def test_a_mark_leads_to_its_quote_and_doubts_are_marked_where_they_stand(nvim, model):
    text = "🌊 Atlantis has\nover 99 items[1]. The Moon raises two tides a day. Wind does not make waves."
    model.script(SEARCH, says(text))
    await nvim.run("Sidecar ask Why are there tides?")
    await nvim.pick("Allow once")
    await nvim.shows("chat", "A source seems to say otherwise: Wind does not make waves.")
    await nvim.run("Sidecar")

    doubted = ["🌊 Atlantis has", "over 99 items[1].", "Wind does not make waves."]
    assert await nvim.lua(HIGHLIGHTED, "SidecarUnsupported") == doubted
    assert await nvim.lua(HIGHLIGHTED, "SidecarCitation") == ["[1]"]

    await nvim.type("gg/Moon<CR>K")
    assert await nvim.until(FLOATS) == [["[1] “The Moon raises two tides a day.”", QUOTE_URL]]
    await nvim.type("<CR>")
    assert await nvim.until("seen.opened") == [QUOTE_URL]
    await nvim.type("gg/Atlantis<CR>")
    await nvim.until(FLOATS, lambda floats: not floats)
    await nvim.type("K")
    assert await nvim.until(FLOATS) == [["Not found in the sources. It may still be true."]]


async def test_a_stopped_answer_says_that_it_is_unchecked(nvim, model):
    model.script(SEARCH, says("Atlantis has 99 tides [1].", threading.Event()))
    await nvim.run("Sidecar ask Tides?")
    await nvim.pick("Allow once")
    await nvim.shows("chat", "99 tides")
    await nvim.run("Sidecar stop")
    await nvim.shows("chat", "Stopped.\nThe answer was not finished, so its citations are unchecked.")
