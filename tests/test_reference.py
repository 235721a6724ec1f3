"""What is generated from the protocol's types."""

import subprocess
import sys
from pathlib import Path

import jsonschema

from sidecar.protocol.schema import json_schema

REFERENCE = Path(__file__).parents[1] / "docs" / "reference.md"


def test_the_reference_is_current():
    generated = subprocess.check_output(
        [sys.executable, "-m", "sidecar.protocol.reference"], encoding="utf-8"
    )
    assert REFERENCE.read_text(encoding="utf-8") == generated, (
        "Run `python -m sidecar.protocol.reference > docs/reference.md`."
    )


async def test_real_messages_follow_the_schema(searx, client):
    schema = json_schema()
    jsonschema.Draft202012Validator.check_schema(schema)

    def check(value, shape):
        jsonschema.validate(value, shape | {"$defs": schema["$defs"]})

    async def call(method, **params):
        check(params, schema["requests"][method]["params"])
        check(result := await client.call(method, **params), schema["requests"][method]["result"])
        return result

    await call("permission/set", action="web.search", origin=searx.url, state="granted")
    await call("search/query", query="a", filters={"recency": "day"})
    await call("session/update", sessionId="a", set={"search": "on"})
    turn = {"sessionId": "a", "turnId": (await call("turn/begin", sessionId="a", text="Hi"))["turnId"]}
    await call("tools/call", **turn, name="web_search", arguments={"query": "a"})
    await call("turn/end", **turn, text="Snippet 1.")
    for method in ("provider/list", "provider/test", "config/get", "session/list", "daemon/status"):
        await call(method)
    check((await client.reply(client.send("provider/remove", name="none")))["error"], schema["error"])
