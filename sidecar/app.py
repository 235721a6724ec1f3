"""Builds everything that connections share, and closes it again."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from sidecar.admin.permissions import PermissionSettings
from sidecar.admin.providers import ProviderSettings
from sidecar.admin.secrets import KeySettings
from sidecar.admin.tokens import Tokens
from sidecar.admin.watch import Watcher
from sidecar.chat.turns import Turns
from sidecar.checking.checker import Checker
from sidecar.config.files import ConfigFiles
from sidecar.config.keys import Keys
from sidecar.fetch.service import Fetcher
from sidecar.models.host import ModelHost
from sidecar.offload import WorkerLoop
from sidecar.packages.service import Packages
from sidecar.paths import Paths
from sidecar.permissions.consent import Consent
from sidecar.rendering.service import Renderer
from sidecar.search.direct import DirectSearch
from sidecar.search.service import Searcher
from sidecar.sessions.presence import Presence
from sidecar.sessions.store import SessionStore
from sidecar.storage.database import Database
from sidecar.tools.base import Services
from sidecar.tools.returned import ReturnedAddresses
from sidecar.workers.pool import Workers


class App:
    """Building it touches neither the disk nor the network."""

    def __init__(self, paths: Paths, network: WorkerLoop, closing: AsyncExitStack) -> None:
        self.paths = paths
        self.network = network
        self.files = ConfigFiles(paths.config)
        self.keys = Keys(paths)
        closing.callback(self.keys.close)
        presence = Presence(paths.data / "processes")
        closing.callback(presence.close)
        self.database = Database(paths.database)
        closing.push_async_callback(self.database.aclose)

        self.sessions = SessionStore(self.database, presence)
        self.watcher = Watcher(self.files, self.keys.stamp, self.sessions)
        consent = Consent(self.database, on_stored=self.watcher.poke)
        self.watcher.listeners.append(consent.review)
        self.sessions.listeners.append(lambda record: consent.review())

        workers = Workers()
        closing.push_async_callback(lambda: network.run(workers.aclose()))
        searcher = Searcher(self.files, self.keys, network, paths.cache / "folders", self.watcher.announce)
        self.watcher.listeners.append(searcher.review_folders)
        closing.push_async_callback(searcher.aclose)
        self.models = ModelHost(on_change=self.watcher.announce)
        closing.push_async_callback(self.models.aclose)
        self.checker = Checker()
        closing.push_async_callback(self.checker.aclose)
        self.renderer = Renderer()
        closing.push_async_callback(self.renderer.aclose)

        self.direct_search = DirectSearch(self.files, self.keys, self.database, searcher)
        fetcher = Fetcher(network, workers)
        closing.push_async_callback(fetcher.aclose)
        packages = Packages(paths.cache / "packages")
        closing.push_async_callback(packages.aclose)
        self.services = Services(
            self.files, self.sessions, consent, searcher, fetcher, ReturnedAddresses(self.sessions), packages
        )
        self.turns = Turns(self.services, self.keys, self.models, self.checker)
        self.provider_settings = ProviderSettings(self.files, self.keys, searcher)
        self.key_settings = KeySettings(self.files, self.keys)
        self.permission_settings = PermissionSettings(self.files, self.database, self.sessions.changes)
        self.tokens = Tokens(paths.data / "tokens.json", on_change=self.watcher.announce)


@asynccontextmanager
async def open_app(paths: Paths) -> AsyncIterator[App]:
    async with WorkerLoop.start() as network, AsyncExitStack() as closing:
        app = App(paths, network, closing)
        await app.watcher.look()
        watching = [
            asyncio.create_task(each) for each in (app.watcher.run(), app.services.searcher.follow_folders())
        ]
        try:
            yield app
        finally:
            for task in watching:
                task.cancel()
            await asyncio.wait(watching)
