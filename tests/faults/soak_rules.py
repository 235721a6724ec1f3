"""An engine that only a rule denies, and an editor that keeps saving the file with that rule."""

import asyncio
import itertools
import threading
import time
from collections import Counter
from contextlib import asynccontextmanager

from sidecar.config.files import PROJECT_FILE
from sidecar.config.saving import SETTLING_SECONDS
from tests.support.vendors import FakeSearxng, Page

DENIED = "denied"

# Rules go by host, and every other server is known by its address.
_DENIED_HOST, _UNUSED_HOST = "localhost", "elsewhere"
_WRITING_SECONDS, _PAUSE_SECONDS, _SAVES_IN_A_ROW = 0.02, 0.03, 20


def _rule(host):
    return f'[policy]\nrules = [{{ action = "web.search", host = "{host}", decision = "deny" }}]\n'


def in_place(path, content):
    with path.open("w") as file:
        time.sleep(_WRITING_SECONDS)
        file.write(content)


def as_vim_does(path, content):
    backup = path.rename(f"{path}~")
    time.sleep(_WRITING_SECONDS)
    path.write_text(content)
    backup.unlink()


class DeniedEngine:
    """Clients must have `workspace` as their root. `saves` counts by file and by way of saving."""

    def __init__(self, stack, home):
        self._engine = stack.enter_context(FakeSearxng(lambda query: [Page(query, "https://example.org/")]))
        self.origin = f"http://{_DENIED_HOST}:{self._engine.port}"
        self.draft = {"kind": "self_hosted", "baseUrl": self.origin}
        self.workspace = home.path / "project"
        self.saves = Counter()
        self.workspace.mkdir()
        project = self.workspace / PROJECT_FILE
        self._ways = {
            project: (in_place, as_vim_does),
            home.config: (in_place, as_vim_does),
            home.policy: (in_place,),  # While a named policy is absent, every request is refused.
        }
        self._turns = itertools.cycle(self._ways)
        home.add(
            f'[providers.{DENIED}]\nkind = "self_hosted"\nbase_url = "{self.origin}"', _rule(_UNUSED_HOST)
        )
        project.write_text(_rule(_UNUSED_HOST))
        home.policy.write_text(_rule(_UNUSED_HOST))

    @property
    def queries_received(self):
        return len(self._engine.requests)

    @asynccontextmanager
    async def rule_being_saved(self, wire):
        """The rule moves to the next of the three files, which is saved again and again during the block."""
        path = next(self._turns)
        for each in self._ways:
            hosts = (_UNUSED_HOST, _DENIED_HOST) if each == path else (_DENIED_HOST, _UNUSED_HOST)
            each.write_text(each.read_text().replace(*map(_rule, hosts)))
        refusal = await wire.fails("search/query", query="q", draft=self.draft)
        assert refusal.reason in ("not_permitted", "forbidden_by_org"), refusal
        done = threading.Event()
        saving = asyncio.create_task(asyncio.to_thread(self._keep_saving, path, done))
        try:
            yield
        finally:
            done.set()
            await saving

    def _keep_saving(self, path, done):
        for number, save in enumerate(itertools.cycle(self._ways[path]), 1):
            started = time.monotonic()
            save(path, path.read_text())
            # After so long the daemon is right to believe the file, and the run would prove nothing.
            assert time.monotonic() - started < SETTLING_SECONDS, "This machine held up the editor."
            self.saves[path.name, save.__name__] += 1
            # A save can undo one of the daemon's own and leave the file shorter, which then has to settle.
            if done.wait(_PAUSE_SECONDS if number % _SAVES_IN_A_ROW else SETTLING_SECONDS * 1.2):
                return
