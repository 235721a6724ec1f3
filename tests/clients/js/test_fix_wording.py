"""The page finds the daemon's fixes by their words, so rewording one must fail here and not for a user."""

import ast
import asyncio
import json
import re
import subprocess
from pathlib import Path

from tests.support.chats import Chat
from tests.support.programs import require
from tests.support.wire import PATIENCE

REPOSITORY = Path(__file__).parents[3]
NOT_FOR_THE_PAGE = {"cli", "client", "mcp"}
# What the page has a control for.
COMMAND = re.compile(r"`sidecar (login|setup|model use|providers default|permissions|token list)")
APPLY_THE_TABLES = """
import { readFileSync } from "node:fs";
import { REMEDIES, SECOND_PERSON } from "./remedies.js";
import { REWORDINGS } from "./setting-fixes.js";

const texts = JSON.parse(readFileSync(0, "utf8"));
const patterns = [...REMEDIES, ...SECOND_PERSON, ...REWORDINGS].map(([pattern]) => pattern);
console.log(JSON.stringify({
  idle: patterns.filter((pattern) => !texts.some((text) => pattern.test(text))).map(String),
  missed: texts.filter((text) => !patterns.some((pattern) => pattern.test(text))),
}));
"""


def texts_in(node):
    """Each string but the docstrings, with NAME in place of what is filled in."""
    match node:
        case ast.Expr(value=ast.Constant()):
            pass
        case ast.Constant(value=str(text)):
            yield text
        case ast.JoinedStr(values=parts):
            yield "".join(part.value if isinstance(part, ast.Constant) else "NAME" for part in parts)
        case _:
            for child in ast.iter_child_nodes(node):
                yield from texts_in(child)


def written_texts():
    package = REPOSITORY / "sidecar"
    for file in package.rglob("*.py"):
        if file.relative_to(package).parts[0] not in NOT_FOR_THE_PAGE:
            yield from texts_in(ast.parse(file.read_bytes()))


async def permission_fixes(daemon, searx):
    """These are put together from parts, so only the running daemon has them whole."""
    wire = await daemon.connect(canAsk=False)
    unasked = await Chat(wire).call()
    await wire.call("permission/set", action="web.search", origin=searx.url, state="denied")
    denied = await Chat(wire).call()
    return [unasked["fix"], denied["fix"]]


async def test_each_pattern_matches_a_text_and_each_command_with_a_control_is_matched(daemon, searx):
    texts = [*written_texts(), *await permission_fixes(daemon, searx)]
    node = await asyncio.create_subprocess_exec(
        *(require("node"), "--input-type=module", "--eval", APPLY_THE_TABLES),
        cwd=REPOSITORY / "clients" / "web" / "src" / "views",
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    )
    printed, _ = await asyncio.wait_for(node.communicate(json.dumps(texts).encode()), PATIENCE)
    found = json.loads(printed)
    assert found["idle"] == []
    assert [text for text in found["missed"] if COMMAND.search(text)] == []
