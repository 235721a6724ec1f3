"""With a workspace, an error's query keeps what is a public package's, and nothing that is the project's."""

import pytest

from tests.support.chats import ALLOW_SEARCH, Chat
from tests.support.projects import write

OWN = {
    "pyproject.toml": '[project]\nname = "zebrafin-tea"\n'
    'dependencies = ["kettle", "zebrafin-core", "samovar @ git+https://a.example/s"]',
    "package.json": '{"name": "@zebrafin/tea", "dependencies": {"toaster": "2"}}',
    "blends.py": "def steep(): ...\n\nclass DryError(Exception): ...\n\ndef teacup(): ...\n",
}


def traceback(source, message, file="/app/main.py"):
    return f'Traceback (most recent call last):\n  File "{file}", line 2, in run\n    {source}\n{message}\n'


@pytest.fixture(autouse=True)
def own_files(project):
    write(project.path, OWN)
    project.pip("zebrafin-core", "1", {"zcore/__init__.py": "class Infuser: ...\n"})
    project.pip("cosy", "1", {"cosy/__init__.py": "class KnitError(Exception): ...\n"}, is_local=True)


async def query_for(client, output, session="s"):
    attachments = [{"kind": "text", "text": output}]
    start = await client.call(
        "turn/begin", sessionId=session, text="why does this fail?", attachments=attachments
    )
    return start["query"]


async def test_public_names_stay_and_private_ones_go(client):
    keyword = "TypeError: Kettle.__init__() got an unexpected keyword argument"
    raised = (
        "raise KnitError('stitch dropped')",
        "cosy.KnitError: stitch dropped",
        "/x/site-packages/cosy/a.py",
    )
    library = "/x/site-packages/kettle/_core.py"
    cases = [
        (
            traceback("Kettle(litres=2)", f"{keyword} 'litres'"),
            ["kettle TypeError", "Kettle.__init__", "litres"],
            [],
        ),
        (traceback("Kettle(oolong_grade=2)", f"{keyword} 'oolong_grade'"), ["Kettle"], ["oolong"]),
        (
            traceback("kettle.heat()", "TypeError: heat() missing 1 required positional argument: 'litres'"),
            ["kettle", "heat", "litres"],
            [],
        ),
        (
            traceback("x.steep()", "AttributeError: 'Kettle' object has no attribute 'steep'"),
            ["Kettle object"],
            ["steep"],
        ),
        (
            traceback("x.y", "AttributeError: 'DryError' object has no attribute 'y'"),
            ["no attribute"],
            ["DryError"],
        ),
        (traceback("kettle.KINDS[a]", "KeyError: 'limescale'"), ["KeyError"], ["limescale"]),
        (
            traceback("int(kettle.x)", "ValueError: invalid literal for int() with base 10: 'limescale'"),
            ["invalid literal"],
            ["limescale"],
        ),
        (
            traceback("from kettle import Hob", "ImportError: cannot import name 'hob' from 'kettle'"),
            ["hob from kettle"],
            [],
        ),
        (
            traceback("raise Failed", "kettle.Failed: 1 fault\nspout\n  Removes the oolong", library),
            ["Removes the"],
            ["oolong", "spout"],
        ),
        (
            traceback("zcore.Infuser().y", "AttributeError: 'Infuser' object has no attribute 'y'"),
            ["no attribute"],
            ["zcore", "Infuser"],
        ),
        (traceback(*raised), [], ["cosy", "Knit", "stitch"]),
        (
            "a.ts(2,5): error TS2339: Property 'rye' does not exist on type 'Toaster'.",
            ["toaster", "type Toaster"],
            ["rye"],
        ),
        ("TypeError: bagel.mode is not a function\n    at f (/app/a.js:1:2)", ["not a function"], ["bagel"]),
        ("TypeError: lever.hold is not a function\n    at f (/app/a.js:1:2)", ["lever.hold"], []),
        ("E       fixture 'mocker' not found", ["mocker"], []),
        ("E       fixture 'teacup' not found", ["fixture"], ["teacup"]),
        ("Error: Cannot find module '@types/left-pad'", ["Cannot find module"], []),
        ("Error: Cannot find module '@acme-oss/grid'", ["@acme-oss/grid"], []),
        ("Error: Cannot find module '@zebrafin/cups'", ["Cannot find module"], ["zebrafin", "cups"]),
        (traceback("import pandas", "ModuleNotFoundError: No module named 'pandas'"), ["pandas"], []),
        *(
            (
                traceback(f"import {name}", f"ModuleNotFoundError: No module named '{name}'"),
                ["No module"],
                [name],
            )
            for name in ("blends", "zebrafin_billing", "samovar", "cosy")
        ),
    ]
    for number, (output, kept, dropped) in enumerate(cases):
        query = await query_for(client, output, str(number))
        assert [word for word in kept if word not in query] == [], query
        assert [word for word in dropped if word in query] == [], query


async def test_the_guard_lets_a_models_query_through_by_the_same_rule(client, home, searx):
    home.add(ALLOW_SEARCH)
    output = traceback("x.steep()", "AttributeError: 'Kettle' object has no attribute 'steep'")
    chat = Chat(client)
    start = await client.call(
        "turn/begin", sessionId=chat.id, text="why?", attachments=[{"kind": "text", "text": output}]
    )
    chat.turn_id = start["turnId"]
    await chat.call("web_search", {"query": "AttributeError 'Kettle' object has no attribute"})
    await chat.call("web_search", {"query": "Kettle has no attribute steep"}, answer="deny")
    assert "steep" in chat.question["warning"] and len(searx.queries) == 1
