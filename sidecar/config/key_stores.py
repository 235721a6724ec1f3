"""The two places that a key can be stored."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import msgspec

from sidecar.config.files import read_file
from sidecar.offload import Threads
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.remedies import Remedy
from sidecar.storage.files import locked, replace_file

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

T = TypeVar("T")

_SERVICE = "sidecar"
_KEYRING_SECONDS = 30
_KEY_FILE_VERSION = 1
_WITHOUT_KEYRING = Remedy("use_key_file")


class NoKeyring(SidecarError):
    """This machine or login has no keyring at all, as against one that is locked."""

    def __init__(self) -> None:
        super().__init__("keyring_unavailable", "There is no keyring here.", remedy=_WITHOUT_KEYRING)


class Keyring:
    def __init__(self) -> None:
        self._threads = Threads("keyring", 1)

    async def get(self, name: str) -> str | None:
        return await self._call(lambda backend: backend.get_password(_SERVICE, name))

    async def put(self, name: str, secret: str | None) -> None:
        def put(backend: "KeyringBackend") -> None:
            if secret is not None:
                backend.set_password(_SERVICE, name, secret)
            elif backend.get_password(_SERVICE, name) is not None:
                backend.delete_password(_SERVICE, name)
            if backend.get_password(_SERVICE, name) != secret:  # The null backend stores nothing, silently.
                raise NoKeyring

        await self._call(put)

    def close(self) -> None:
        self._threads.close()

    async def _call(self, work: Callable[["KeyringBackend"], T]) -> T:
        try:
            async with asyncio.timeout(_KEYRING_SECONDS):
                return await self._threads.run(_with_backend, work)
        except TimeoutError:
            raise _unavailable(f"did not answer in {_KEYRING_SECONDS} seconds") from None


def _with_backend(work: Callable[["KeyringBackend"], T]) -> T:
    import keyring
    from keyring.errors import KeyringLocked, NoKeyringError

    try:
        return work(keyring.get_keyring())
    except (NoKeyringError, NoKeyring):
        raise NoKeyring from None
    except KeyringLocked:
        raise _unavailable("is locked") from None
    except Exception as error:  # Each backend raises its own kinds.
        raise _unavailable(f"failed ({type(error).__name__})") from None


def _unavailable(state: str) -> SidecarError:
    return SidecarError("keyring_unavailable", f"The keyring {state}.", remedy=_WITHOUT_KEYRING)


class _KeyFileContent(msgspec.Struct):
    version: int
    keys: dict[str, str]


class KeyFile:
    def __init__(self, path: Path) -> None:
        self._path = path

    async def get(self, name: str) -> str | None:
        return self._read().get(name)

    async def put(self, name: str, secret: str | None) -> None:
        if secret is None and not self._path.parent.exists():
            return
        async with locked(self._path):
            keys = self._read()
            if keys.get(name) == secret:
                return
            if secret is None:
                del keys[name]
            else:
                keys[name] = secret
            await replace_file(self._path, msgspec.json.encode(_KeyFileContent(_KEY_FILE_VERSION, keys)))

    def _read(self) -> dict[str, str]:
        if (content := read_file(self._path)) is None:
            return {}
        try:
            stored = msgspec.json.decode(content, type=_KeyFileContent)
            if stored.version <= _KEY_FILE_VERSION:
                return stored.keys
        except (msgspec.DecodeError, UnicodeDecodeError):
            pass
        raise SidecarError(
            "storage",
            f"{self._path} is damaged, or was written by a newer Sidecar.",
            "Upgrade Sidecar, or move that file away and enter each key again.",
        )
