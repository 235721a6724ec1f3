import asyncio
import threading

import keyring
import pytest
from keyring.errors import KeyringLocked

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


class MemoryKeyring:
    def __init__(self):
        self.keys = {}
        self.is_locked = False

    def get_password(self, service, name):
        if self.is_locked:
            raise KeyringLocked
        return self.keys.get(name)

    def set_password(self, service, name, secret):
        self.keys[name] = secret

    def delete_password(self, service, name):
        del self.keys[name]


@pytest.fixture
def memory_keyring(monkeypatch):
    backend = MemoryKeyring()
    monkeypatch.setattr(keyring, "get_keyring", lambda: backend)
    return backend
