"""Keys, from the environment or else the store. None is cached, so a new one counts at once."""

import hashlib
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from sidecar.config.files import signature
from sidecar.config.key_stores import KeyFile, Keyring, NoKeyring
from sidecar.config.provider import Provider
from sidecar.config.snapshot import Config
from sidecar.config.values import check_basic_auth, check_key
from sidecar.paths import Paths, key_variable
from sidecar.protocol.base import Notice
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.remedies import Remedy


def key_in_environment(name: str) -> str | None:
    return os.environ.get(key_variable(name), "").strip() or None


class Keys:
    def __init__(self, paths: Paths) -> None:
        self._keyring = Keyring()
        self._file_path = paths.key_file
        self._file = KeyFile(paths.key_file)
        # The keyring cannot be watched, so other processes watch this file instead.
        self.stamp = paths.data / "keys.stamp"
        # An empty file for each key that was to be erased, while a store could not be reached.
        self._unerased = paths.data / "unerased-keys"

    async def get(self, config: Config, name: str) -> str | None:
        return key_in_environment(name) or await self.stored(config, name)

    async def stored(self, config: Config, name: str) -> str | None:
        try:
            return await self._store(config).get(name)
        except NoKeyring:
            return None

    def reader(self, config: Config) -> "SecretReader":
        return SecretReader(self, config)

    async def put(self, config: Config, name: str, secret: str | None) -> None:
        """Store a secret, or with None erase it. Raises if the store in use fails."""
        await self._write(config, name, secret)
        if secret is None:
            await self.erase(config, name)

    @asynccontextmanager
    async def replacing(self, config: Config, name: str, secret: str | None) -> AsyncIterator[None]:
        """As `put`, but undone if the block fails."""
        previous = await self.stored(config, name)
        await self._write(config, name, secret)
        try:
            yield
        except SidecarError:
            await self._write(config, name, previous)
            raise
        if secret is None:
            await self.erase(config, name)

    async def erase(self, config: Config, name: str) -> None:
        """From both stores, since the other may have been in use before. A failure becomes a warning."""
        may_remain = False
        for store in (self._file, self._keyring):
            try:
                await store.put(name, None)
            except NoKeyring:  # A login over ssh may lack the keyring in which the desktop stored the key.
                may_remain |= store is self._store(config) and self.stamp.exists()
            except SidecarError:
                may_remain = True
        if may_remain:
            _touch(self._unerased / name)
        else:
            with suppress(OSError):
                (self._unerased / name).unlink()
        if self.stamp.exists():
            _touch(self.stamp)

    async def erase_copy(self, config: Config, name: str) -> None:
        """Erase a secret from the store of `config` alone, after it was moved to the other."""
        await self._store(config).put(name, None)

    def warnings(self) -> list[Notice]:
        return [
            Notice(
                code="key_not_erased",
                message=f'The key "{note.name}" may still be stored, as a key store could not be reached.',
                fix=f"Unlock the keyring, and run `sidecar logout {note.name}`. To dismiss, delete {note}.",
            )
            for note in sorted(self._unerased.glob("*"))
        ]

    def revision(self, config: Config) -> str:
        """Changes whenever a key may have. It is made from the files' times and sizes, not from any key."""
        state = config.user.file.keys.store, signature(self.stamp), signature(self._file_path)
        return hashlib.sha256(repr(state).encode()).hexdigest()[:16]

    async def check_store(self, config: Config) -> None:
        await self._store(config).get("any")

    def close(self) -> None:
        self._keyring.close()

    async def _write(self, config: Config, name: str, secret: str | None) -> None:
        try:
            await self._store(config).put(name, secret)
        except NoKeyring:
            if secret is not None:
                raise
        else:
            _touch(self.stamp)

    def _store(self, config: Config) -> Keyring | KeyFile:
        return self._file if config.user.file.keys.store == "file" else self._keyring


def _touch(path: Path) -> None:
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)


class SecretReader:
    """Reads providers' secrets for one request, which waits for a stuck keyring only once."""

    def __init__(self, keys: Keys, config: Config) -> None:
        self._keys = keys
        self._config = config
        self._store_failure: SidecarError | None = None

    async def of(self, provider: Provider) -> str | None:
        """None for a provider that needs no secret. Raises `no_key` for one that lacks it."""
        if provider.secret_name is None:
            return None
        noun, check = ("key", check_key) if provider.kind == "api" else ("login", check_basic_auth)
        fix = f"Run `sidecar login {provider.name}`, or set {key_variable(provider.secret_name)}."
        remedy = Remedy("enter_key" if provider.kind == "api" else "enter_login", provider.name)
        secret = key_in_environment(provider.secret_name) or await self._stored(provider.secret_name)
        if secret is None:
            raise SidecarError("no_key", f'There is no {noun} for "{provider.name}".', fix, remedy=remedy)
        try:
            return check(secret, f'The {noun} for "{provider.name}"')
        except SidecarError as error:
            raise SidecarError("no_key", error.message, fix, remedy=remedy) from None

    async def _stored(self, name: str) -> str | None:
        if self._store_failure:
            raise self._store_failure
        try:
            return await self._keys.stored(self._config, name)
        except SidecarError as error:
            self._store_failure = error
            raise
