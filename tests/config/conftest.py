import asyncio
import threading

import keyring
import pytest

from tests.support.wire import PATIENCE


class BlockedKeyring:
    """A keyring that waits on its unlock dialog."""

    def __init__(self):
        self._asked = threading.Event()
        self._unlocked = threading.Event()

    def get_password(self, service, name):
        self._asked.set()
        self._unlocked.wait()
        return self._key

    async def asked(self):
        assert await asyncio.to_thread(self._asked.wait, PATIENCE)

    def unlock(self, key):
        self._key = key
        self._unlocked.set()


@pytest.fixture
def blocked_keyring(monkeypatch):
    backend = BlockedKeyring()
    monkeypatch.setattr(keyring, "get_keyring", lambda: backend)
    yield backend
    backend.unlock(None)
