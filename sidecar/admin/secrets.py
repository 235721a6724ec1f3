"""Storing and erasing keys, and knowing which origins each is sent to."""

import asyncio
from contextlib import AsyncExitStack, nullcontext, suppress

from sidecar.config.editor import Edit, editing
from sidecar.config.files import ConfigFiles
from sidecar.config.keys import Keys
from sidecar.config.problem import blaming_request
from sidecar.config.snapshot import Config
from sidecar.config.values import check_basic_auth, check_key, check_name
from sidecar.net.addresses import origin_of
from sidecar.paths import key_variable
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.providers import KeyStore, KeyStoreStatus


class KeySettings:
    def __init__(self, files: ConfigFiles, keys: Keys) -> None:
        self._files = files
        self._keys = keys
        self._in_order = asyncio.Lock()

    async def set(self, name: str, secret: str) -> None:
        config = await self._config()
        secret_name = _secret_name(name, config)
        providers = config.user.providers.values()
        is_login = any(
            entry.secret_name == secret_name and entry.kind == "self_hosted" for entry in providers
        )
        await self._keys.put(config, secret_name, check_basic_auth(secret) if is_login else check_key(secret))

    async def delete(self, name: str) -> None:
        config = await self._config()
        await self._keys.put(config, _secret_name(name, config), None)

    async def status(self) -> KeyStoreStatus:
        config = self._files.load()
        store = config.user.file.keys.store
        try:
            await self._keys.check_store(config)
        except SidecarError as error:
            return KeyStoreStatus(
                store=store, ok=False, message=error.message, fix=error.fix, remedy=error.remedy
            )
        return KeyStoreStatus(store=store, ok=True)

    async def choose_store(self, store: KeyStore, *, move: bool) -> KeyStoreStatus:
        """Keys are copied first and erased last, so that a failure at any point loses none."""
        async with editing(self._files) as edit:
            before = edit.before
            edit.update("keys", values={"store": store})
            after = edit.check()
            moving = (
                await self._stored_secrets(before) if move and store != before.user.file.keys.store else {}
            )
            async with AsyncExitStack() as undo:
                for name, secret in moving.items():
                    await undo.enter_async_context(self._keys.replacing(after, name, secret))
                await edit.commit()
            for name in moving:
                with suppress(SidecarError):  # The move itself is done, and must be reported as done.
                    await self._keys.erase_copy(before, name)
        return await self.status()

    async def _stored_secrets(self, config: Config) -> dict[str, str]:
        names = dict.fromkeys(name for name, _ in _secret_users(config))
        return {name: secret for name in names if (secret := await self._keys.stored(config, name))}

    async def _config(self) -> Config:
        """A half-saved file would name the wrong store. Changes that wait for it keep their order."""
        async with self._in_order:
            config, _ = await self._files.settled()
        return config


async def commit_with_secret(edit: Edit, keys: Keys, name: str | None, secret: str | None) -> None:
    """Stores the secret, or with None erases it, and saves the file: both or neither."""
    async with keys.replacing(edit.before, name, secret) if name else nullcontext():
        await edit.commit()


def if_unused(secret_name: str | None, config: Config) -> str | None:
    return secret_name if secret_name and not origins_using(config, secret_name) else None


async def erase_if_unused(secret_name: str | None, config: Config, keys: Keys) -> None:
    if unused := if_unused(secret_name, config):
        await keys.erase(config, unused)


def origins_using(config: Config, secret_name: str) -> set[str | None]:
    """Names that share a variable, such as `a-b` and `A_B`, count as one."""
    variable = key_variable(secret_name)
    return {origin for name, origin in _secret_users(config) if key_variable(name) == variable}


def _secret_users(config: Config) -> list[tuple[str, str | None]]:
    """The name of each secret in use, with the origin that gets it."""
    users = [(provider.secret_name, provider.origin) for provider in config.user.providers.values()]
    users += [
        (model.credential, origin_of(model.base_url))
        for model in config.user.models.values()
        if model.base_url
    ]
    return [(name, origin) for name, origin in users if name]


async def free_secret_name(wanted: str, config: Config, keys: Keys) -> str:
    """`wanted`, or it with a number: a name that nothing uses, and that has no secret yet."""
    name, number = wanted, 1
    while origins_using(config, name) or await keys.get(config, name) is not None:
        number += 1
        name = f"{wanted[:60]}-{number}"
    return name


def _secret_name(name: str, config: Config) -> str:
    """A provider's name stands for the secret that it uses."""
    with blaming_request():
        check_name("name", name)
    provider = config.user.providers.get(name)
    if provider is not None and provider.secret_name is not None:
        return provider.secret_name
    if provider is not None and not origins_using(config, name):
        fix = (
            f'For a login, first set basic_auth = "{name}" on it.' if provider.kind == "self_hosted" else None
        )
        raise SidecarError("invalid_params", f'"{name}" uses no key.', fix)
    return name
