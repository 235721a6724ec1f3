"""`kill -9` in the midst of writes and saves, over and over in one home: `python -m tests.faults.kills`."""

import argparse
import asyncio
import itertools
import json
import random
import re
import sqlite3
import tomllib
from collections import Counter
from contextlib import closing, suppress

from sidecar.paths import Paths
from tests.faults.rig import embedder_table, scratch_home
from tests.support.daemon import FILE_KEYS, spawned
from tests.support.projects import KETTLE, Project
from tests.support.wire import PATIENCE

_COMMENT = "# The user's own comment."
_NOTES = '[providers.notes]\nkind = "folder"\npath = "notes"'


class Writer:
    """Writes 1, 2, 3... one at a time. After a kill, the last acknowledged is stored, or the next."""

    def __init__(self, home):
        self.paths = Paths.under(home.path)
        self.acknowledged = 0

    async def run(self, wire, under_way, tally):
        with suppress(ConnectionError):
            while True:
                await self.write(wire, self.acknowledged + 1)
                self.acknowledged += 1
                tally["writes acknowledged"] += 1
                under_way.set()

    async def check(self, wire, tally):
        stored = await self.read(wire)
        assert stored - self.acknowledged in (0, 1), (
            f"{type(self).__name__}: {stored}, not {self.acknowledged}"
        )
        tally["writes stored, but killed before the reply"] += stored - self.acknowledged
        self.acknowledged = stored

    def stored_keys(self):
        return json.loads(self.paths.key_file.read_text())["keys"]


class Settings(Writer):
    async def write(self, wire, number):
        filters = {"includeDomains": [f"{number}.invalid"]}
        await wire.call("session/update", sessionId="settings", set={"filters": filters})

    async def read(self, wire):
        session = await wire.call("session/get", sessionId="settings")
        assert session["settings"] == {"filters": {"includeDomains": [f"{session['revision']}.invalid"]}}
        return session["revision"]


class Turns(Writer):
    """Each turn has a session of its own. An odd write begins it, and the next one ends it."""

    _checked = 0

    async def write(self, wire, number):
        session = f"turn-{(number + 1) // 2}"
        if number % 2:
            self._turn_id = (await wire.call("turn/begin", sessionId=session, text="Asked."))["turnId"]
        else:
            await wire.call("turn/end", sessionId=session, turnId=self._turn_id, text="Answered.")

    async def read(self, wire):
        for stored in itertools.count(self._checked, 2):
            history = await wire.call("session/history", sessionId=f"turn-{stored // 2 + 1}")
            if not history["messages"]:
                break
            asked, answer = history["messages"]
            assert asked["text"] == "Asked."
            if answer["status"] == "interrupted":
                return stored + 1
            assert answer["text"] == "Answered."
        return stored

    async def check(self, wire, tally):
        await super().check(wire, tally)
        self.acknowledged += self.acknowledged % 2  # A turn that died with its process cannot be ended.
        self._checked = self.acknowledged


class Grants(Writer):
    async def write(self, wire, number):
        await wire.call(
            "permission/set", action="net.fetch", origin=f"https://{number}.invalid", state="denied"
        )

    async def read(self, wire):
        origins = {grant["origin"] for grant in (await wire.call("permission/list"))["grants"]}
        assert origins == {f"https://{number + 1}.invalid" for number in range(len(origins))}
        return len(origins)


class Key(Writer):
    async def write(self, wire, number):
        await wire.call("key/set", name="lone", key=str(number))

    async def read(self, wire):
        return int(self.stored_keys()["lone"])


class MovingProvider(Writer):
    """Each save changes two files: a new address, and its key. The addresses are only saved, never asked."""

    async def write(self, wire, number):
        url = f"https://{number}.invalid"
        await wire.call(
            "provider/save", name="moving", kind="api", vendor="exa", baseUrl=url, key=str(number)
        )

    async def read(self, wire):
        text = self.paths.config.read_text()
        assert text.startswith(_COMMENT)
        entry = tomllib.loads(text)["providers"]["moving"]
        key = self.stored_keys()[entry.get("credential", "moving")]
        assert entry["base_url"] == f"https://{key}.invalid", "A key is paired with another origin."
        [listed] = [each for each in (await wire.call("provider/list"))["providers"] if each["kind"] == "api"]
        assert (listed["baseUrl"], listed["available"]) == (entry["base_url"], True)
        return int(key)


class Upgrades(Writer):
    """Each write installs a new version of a package, whose index a worker then builds."""

    def __init__(self, home):
        super().__init__(home)
        self._project = Project(home.path / "project")

    async def write(self, wire, number):
        self._project.pip("kettle", f"{number}.0", KETTLE)
        assert await self.read(wire) == number

    async def read(self, wire):
        [found, *_] = (await wire.call("docs/search", query="kettle.Kettle"))["results"]
        return int(re.search(r"at version (\d+)\.0", found["passages"][0]["text"])[1])


class Notes(Writer):
    """Each write changes a file in a folder, whose words and vectors follow it."""

    def __init__(self, home):
        super().__init__(home)
        self._file = home.path / "notes/tea.md"
        self._file.parent.mkdir()

    async def write(self, wire, number):
        self._file.write_text(f"# Tea\n\nSteep it for {number} minutes.\n")
        assert await self.read(wire) == number

    async def read(self, wire):
        [found] = (await wire.call("search/query", query="how long to steep", provider="notes"))["results"]
        return int(re.search(r"\d+", found["snippet"])[0])


async def kill_repeatedly(home, rounds, seed=1):
    rng, tally = random.Random(seed), Counter()
    home.configure(_COMMENT, FILE_KEYS, _NOTES, embedder_table())
    writers = [kind(home) for kind in (Settings, Turns, Grants, Key, MovingProvider, Upgrades, Notes)]
    for number in range(rounds + 1):
        async with spawned(home, root=home.path / "project") as wire:
            for writer in writers if number else ():
                await writer.check(wire, tally)
            if number < rounds:
                await _write_until_killed(wire, writers, rng.uniform(0, 0.1), tally)
                tally["kills that left a half-saved draft"] += any(home.path.rglob(".*.new"))
    with closing(sqlite3.connect(writers[0].paths.database)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert wire.log.read_text() == ""
    tally["keys left behind that nothing uses"] = len(writers[0].stored_keys()) - 2
    return tally


async def _write_until_killed(wire, writers, seconds, tally):
    async with asyncio.timeout(PATIENCE), asyncio.TaskGroup() as group:
        under_way = [asyncio.Event() for _ in writers]
        for writer, event in zip(writers, under_way, strict=True):
            group.create_task(writer.run(wire, event, tally))
        for event in under_way:
            await event.wait()
        await asyncio.sleep(seconds)
        wire.process.kill()
    await wire.process.wait()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    with scratch_home() as home:
        tally = asyncio.run(kill_repeatedly(home, **vars(parser.parse_args())))
    for what, count in tally.items():
        print(f"{count:7,} {what}")


if __name__ == "__main__":
    main()
