"""Which code actions are listed, and what their titles say."""

import pytest

from tests.support.fake_model import says
from tests.support.lsp import EVERYTHING, diagnostic, span

SOURCE = """\
import asyncio
from json import loads

def fetch_acme_orders(customer):  # calls billing(customer)
    password = "hunter2 secret(1)"
    rows = asyncio.gather(customer.ledger.refresh(), loads(password), fetch_acme_orders(1))
    total = rows + 1
# ValueError: math domain error
token = swordfish
'''
sesame
'''
asyncio.gather
db.acme.internal
"""


@pytest.mark.parametrize(
    ("selected", "query"),
    [
        (span(3, 0, 7, 0), "python asyncio.gather loads refresh"),
        (span(5, 11, 5, 25), "python asyncio.gather"),
        (span(12, 0, 13, 0), "python asyncio.gather"),
        (span(7, 2, 7, 99), "python ValueError: math domain error"),
        *((private, None) for private in [span(4, 16, 4, 23), span(4, 24, 4, 33), span(8, 8, 8, 17)]),
        *((private, None) for private in [span(10, 0, 10, 6), span(13, 0, 13, 99), span(6, 0, 7, 0)]),
    ],
)
async def test_a_selection_is_searched_for_by_its_public_names_or_not_at_all(
    start_editor, searx, selected, query
):
    editor = await start_editor(EVERYTHING)
    editor.open(SOURCE)
    titles = await editor.titles(selected)
    if query:
        assert titles[0] == f'Search the web for "{query}"'
        assert titles[1].startswith("Explain the select")
    else:
        assert titles == ["Explain the selection (no search)"]


async def test_listing_shows_the_gravest_diagnostics_safe_queries_and_sends_and_stores_nothing(
    start_editor, client, searx, model
):
    editor = await start_editor(EVERYTHING)
    editor.open(SOURCE)
    problems = [
        diagnostic("line too long", severity=4),
        diagnostic("unused import", severity=2, code="F401"),
        diagnostic("cannot open '/home/ada/shop/db'", severity=1),
    ]
    assert await editor.titles(None, *problems) == [
        'Search the web for "python cannot open"',
        'Search the web for "python F401 unused import"',
        "Explain this error: cannot open '/home/ada/shop/db'",
        "Explain this error: unused import",
    ]
    assert await editor.titles(None, *problems, only=["source.fixAll"]) == []
    assert await editor.titles(span(0, 0, 0, 1)) == []
    assert searx.requests == model.requests == (await client.call("session/list"))["sessions"] == []


async def test_a_traceback_in_a_text_file_is_searched_for_by_its_error(start_editor):
    editor = await start_editor(text_document=None)
    editor.open(
        "Traceback (most recent call last):\n  File \"/home/ada/a.py\", line 1\nKeyError: 'pin'\n", "markdown"
    )
    search, explain = await editor.actions(span(0, 0, 3, 0))
    assert search["title"] == 'Search the web for "python KeyError"'
    assert search["command"] in editor.server["executeCommandProvider"]["commands"]
    assert explain["title"] == "Explain the selected error (no search)"  # There is no provider.


async def test_explain_promises_no_search_where_the_user_has_switched_it_off(
    start_editor, home, searx, model
):
    home.add('[defaults]\nsearch = "off"')
    editor = await start_editor()
    _, explain = await editor.actions(None, diagnostic("bad indent"))
    assert explain["title"] == "Explain this error: bad indent (no search)"
    model.script(says("Use four spaces."))
    editor.choose(explain)
    assert "Use four spaces." in (await editor.told_file()).read_text()
    assert "tools" not in model.bodies[0]


async def test_a_long_selection_is_explained_with_the_query_that_its_title_shows(start_editor, searx, model):
    first, last = (
        f'Traceback (most recent call last):\n  File "a.py", line 1\n    run()\n{error}\n'
        for error in ("KeyError: 'pin'", "ZeroDivisionError: division by zero")
    )
    text = first + "another step went well\n" * 1100 + last
    editor = await start_editor()
    editor.open(text, "markdown")
    _, explain = await editor.actions(span(0, 0, text.count("\n"), 0))
    assert explain["title"] == 'Explain, searching for "python ZeroDivisionError: division by zero"'
    editor.choose(explain)
    await editor.told_file()
    assert searx.queries == ["python ZeroDivisionError: division by zero"]
