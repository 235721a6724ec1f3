"""Keys, from the environment or else the store. None is cached, so a new one counts at once."""

import hashlib
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from sidecar.config.files import signature
from sidecar.config.key_stores import KeyFile, Keyring, NoKeyring
from sidecar.config.provider import Provider
from sidecar.config.snapshot import Config
from sidecar.config.values import check_basic_auth, check_key
from sidecar.paths import Paths, key_variable
from sidecar.protocol.errors import SidecarError


def key_in_environment(name: str) -> str | None:
    return os.environ.get(key_variable(name), "").strip() or None


class Keys:
    def __init__(self, paths: Paths) -> None:
        self._keyring = Keyring()
        self._file_path = paths.key_file
        self._file = KeyFile(paths.key_file)
        # The keyring cannot be watched, so other processes watch this file instead.
        self.stamp = paths.data / "keys.stamp"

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
        """Store a secret, or with None erase it."""
        try:
            await self._store(config).put(name, secret)
        except NoKeyring:
            if secret is not None:
                raise
        if secret is None and self._store(config) is not self._file:
            with suppress(SidecarError):  # It may be there from before the store was changed.
                if await self._file.get(name):
                    await self._file.put(name, None)
        with suppress(OSError):
            self.stamp.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.stamp.touch(mode=0o600)

    @asynccontextmanager
    async def replacing(self, config: Config, name: str, secret: str | None) -> AsyncIterator[None]:
        """As `put`, but undone if the block fails."""
        previous = await self.stored(config, name)
        await self.put(config, name, secret)
        try:
            yield
        except SidecarError:
            await self.put(config, name, previous)
            raise

    async def erase_copy(self, config: Config, name: str) -> None:
        """Erase a secret from the store of `config` alone, after it was moved to the other."""
        await self._store(config).put(name, None)

    def revision(self, config: Config) -> str:
        """Changes whenever a key may have. It is made from the files' times and sizes, not from any key."""
        state = config.user.file.keys.store, signature(self.stamp), signature(self._file_path)
        return hashlib.sha256(repr(state).encode()).hexdigest()[:16]

    async def check_store(self, config: Config) -> None:
        await self._store(config).get("any")

    def close(self) -> None:
        self._keyring.close()

    def _store(self, config: Config) -> Keyring | KeyFile:
        return self._file if config.user.file.keys.store == "file" else self._keyring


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
        secret = key_in_environment(provider.secret_name) or await self._stored(provider.secret_name)
        if secret is None:
            raise SidecarError("no_key", f'There is no {noun} for "{provider.name}".', fix)
        try:
            return check(secret, f'The {noun} for "{provider.name}"')
        except SidecarError as error:
            raise SidecarError("no_key", error.message, fix) from None

    async def _stored(self, name: str) -> str | None:
        if self._store_failure:
            raise self._store_failure
        try:
            return await self._keys.stored(self._config, name)
        except SidecarError as error:
            self._store_failure = error
            raise
