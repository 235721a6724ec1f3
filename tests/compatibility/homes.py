"""A release's home as text, with stand-ins for its addresses and its path."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from websockets.asyncio.client import connect

RELEASES = Path(__file__).parent / "releases"
FILES = ("config.toml", "data/keys.json", "data/passes.json", "data/tokens.json")
DATABASE = "data/sidecar.db"


def stand_ins(home, searx, brave, model):
    """Each stand-in, with what it stands for in this run."""
    return {
        "http://searx.test": searx.url,
        "http://brave.test": brave.url,
        "http://model.test": model.url,
        "/pinned-home": str(home.path),
    }


def replaced(text, pairs):
    for before, after in sorted(pairs, key=lambda pair: -len(pair[0])):
        text = text.replace(before, after)
    return text


def save(home, release, places, expected):
    texts = {Path(name).name: (home.path / name).read_text("utf-8") for name in FILES}
    with closing(sqlite3.connect(home.path / DATABASE)) as db:
        (version,) = db.execute("PRAGMA user_version").fetchone()
        texts["sidecar.sql"] = "\n".join([*db.iterdump(), f"PRAGMA user_version = {version};"])
    texts["expected.json"] = as_lines(expected)
    for name, text in texts.items():
        text = replaced(text, [(real, stand_in) for stand_in, real in places.items()])
        (release / name).write_text(text.rstrip() + "\n", "utf-8")


def restore(home, release, places):
    """Returns what the release itself read from this home."""

    def read(name):
        return replaced((release / name).read_text("utf-8"), places.items())

    (home.path / "data").mkdir(mode=0o700)
    for name in FILES:
        if (release / Path(name).name).exists():  # The first release had no tokens.
            (home.path / name).touch(mode=0o600)
            (home.path / name).write_text(read(Path(name).name), "utf-8")
    with closing(sqlite3.connect(home.path / DATABASE)) as db:
        db.executescript(read("sidecar.sql") + "PRAGMA journal_mode = WAL;")
    return json.loads(read("expected.json"))


def as_lines(table):
    """JSON with a line for each name, so that a diff shows which changed."""
    lines = [
        f"{json.dumps(name)}: {as_lines(value) if name == '$defs' else json.dumps(value, ensure_ascii=False)}"
        for name, value in sorted(table.items())
    ]
    return "{\n" + ",\n".join(lines) + "\n}"


async def as_browser(url, token, method):
    """The reply to `method` on the WebSocket, or to `initialize` if that fails."""
    calls = [("initialize", {"initializationOptions": {"token": token}}), (method, {})]
    async with connect(url, proxy=None) as peer:
        for name, params in calls:
            await peer.send(json.dumps({"jsonrpc": "2.0", "id": name, "method": name, "params": params}))
            while (reply := json.loads(await peer.recv())).get("id") != name:
                pass
            if "error" in reply:
                break
    return reply
