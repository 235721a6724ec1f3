"""Listing, saving and removing providers. A save is on disk before it is answered, or changes nothing."""

from msgspec.structs import asdict, replace

from sidecar.admin.secrets import (
    commit_with_secret,
    erase_if_unused,
    free_secret_name,
    if_unused,
    origins_using,
)
from sidecar.config.editor import Edit, editing
from sidecar.config.files import ConfigFiles
from sidecar.config.keys import Keys, SecretReader
from sidecar.config.problem import blaming_request
from sidecar.config.provider import KINDS_WITH, Provider, check_provider
from sidecar.config.schema import ProviderTable
from sidecar.config.snapshot import Config
from sidecar.config.values import check_name, check_path
from sidecar.protocol.docs import DocsSettings
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.providers import ConfigureSearchParams, ProviderInfo, ProviderList, SaveProviderParams
from sidecar.protocol.remedies import Remedy
from sidecar.search.lineup import check_secret
from sidecar.search.service import Searcher

_FILE_KEYS = {
    "vendor": "vendor",
    "baseUrl": "base_url",
    "path": "path",
    "exclude": "exclude",
    "caFile": "ca_file",
    "basicAuth": "basic_auth",
}


class ProviderSettings:
    def __init__(self, files: ConfigFiles, keys: Keys, searcher: Searcher) -> None:
        self._files = files
        self._keys = keys
        self._searcher = searcher

    async def list(self) -> ProviderList:
        return await self._describe(self._files.load())

    async def save(self, params: SaveProviderParams) -> ProviderList:
        async with editing(self._files) as edit:
            before = edit.before
            replaced = _replaced_provider(params, before)
            table, provider = _changed_entry(params, before)
            if refusal := before.provider_refusal(provider):
                raise refusal
            secret = check_secret(provider, params.key, params.basic_auth)
            table = await self._with_safe_secret_name(table, provider, params, before)
            values = asdict(table)
            edit.update(
                "providers", params.name, values={"kind": None, "provider": values.pop("vendor")} | values
            )
            if before.user.file.search.default is None:
                edit.update("search", values={"default": before.user.default})
            if replaced:
                _hand_over(edit, replaced.name, params.name)
            if params.make_default or not before.user.providers:
                _make_default(edit, params.name)
            after = edit.check()
            changes_secret = secret is not None or "key" in params.unset
            secret_name = after.user.providers[params.name].secret_name if changes_secret else None
            await commit_with_secret(edit, self._keys, secret_name, secret)
            if old := replaced or before.user.providers.get(params.name):
                await erase_if_unused(old.secret_name, after, self._keys)
        await self._searcher.erase_unwanted_indexes()
        return await self._describe(after)

    async def remove(self, name: str) -> ProviderList:
        async with editing(self._files) as edit:
            user = edit.before.user
            provider = user.provider(name)
            edit.remove_table("providers", name)
            if user.file.search.default == name:
                edit.update("search", values={"default": None})
            if name in user.file.search.order:
                edit.update(
                    "search", values={"order": [other for other in user.order if other != name] or None}
                )
            if user.file.defaults.provider == name:
                edit.update("defaults", values={"provider": None})
            if name in (folders := user.file.docs.folders):
                edit.update("docs", values={"folders": [other for other in folders if other != name] or None})
            after = _keep_others_left_out(edit, name)
            await commit_with_secret(edit, self._keys, if_unused(provider.secret_name, after), None)
        await self._searcher.erase_unwanted_indexes()
        return await self._describe(after)

    async def configure(self, params: ConfigureSearchParams) -> ProviderList:
        async with editing(self._files) as edit:
            before = edit.before
            for name in (params.default, *(params.order or ())):
                if name is not None and (refusal := before.provider_refusal(before.user.provider(name))):
                    raise refusal
            if params.default is not None:
                _make_default(edit, params.default)
            if params.strategy is not None:
                edit.update("search", values={"strategy": params.strategy})
            if params.order is not None:
                edit.update("search", values={"order": params.order or None, "left_out": None})
            if params.read is not None:
                edit.update("defaults", values={"read": None if params.read == "auto" else params.read})
            after = edit.check()
            await edit.commit()
        return await self._describe(after)

    async def configure_docs(self, params: DocsSettings) -> DocsSettings:
        async with editing(self._files) as edit:
            for name in params.folders or ():
                if edit.before.user.provider(name).kind != "folder":
                    raise SidecarError(
                        "invalid_params", f'"{name}" is not a folder.', "Name only folder providers."
                    )
            if params.packages is not None:
                edit.update("docs", values={"packages": params.packages})
            if params.folders is not None:
                edit.update("docs", values={"folders": list(dict.fromkeys(params.folders)) or None})
            docs = edit.check().user.file.docs
            await edit.commit()
        return DocsSettings(packages=docs.packages, folders=docs.folders)

    async def _with_safe_secret_name(
        self, table: ProviderTable, provider: Provider, params: SaveProviderParams, before: Config
    ) -> ProviderTable:
        """A secret for a new origin goes under a new name, which the file takes up in one atomic step.

        So no crash, and no search running meanwhile, can pair a secret with another origin.
        """
        name = provider.secret_name
        if name is None or not (origins := origins_using(before, name)) or provider.origin in origins:
            return table
        keeps_secret = params.key is None and params.basic_auth is None and "key" not in params.unset
        if keeps_secret and params.name in before.user.providers and await self._keys.get(before, name):
            raise SidecarError(
                "no_key",
                f'The key or login of "{params.name}" was given for another origin than {provider.origin}.',
                "Give it again with the new address. On the command line, add --login.",
                remedy=Remedy("enter_key" if provider.kind == "api" else "enter_login", params.name),
            )
        fresh = await free_secret_name(params.name, before, self._keys)
        if provider.kind == "api":
            return replace(table, credential=None if fresh == params.name else fresh)
        return replace(table, basic_auth=fresh)

    async def _describe(self, config: Config) -> ProviderList:
        user, secrets = config.user, self._keys.reader(config)
        return ProviderList(
            providers=[
                await _info(provider, config, secrets, self._searcher) for provider in user.providers.values()
            ],
            default=user.default,
            strategy=user.file.search.strategy,
            order=user.order,
        )


def _changed_entry(params: SaveProviderParams, before: Config) -> tuple[ProviderTable, Provider]:
    """The entry with what was given put in, and without what its new kind or vendor has no use for."""
    old = before.user.file.providers.get(params.name)
    if (kind := params.kind or (old.kind if old else None)) is None:
        raise SidecarError("invalid_params", f'"{params.name}" is new, so it needs a `kind`.', "Add one.")
    table = replace(old, kind=kind) if old else ProviderTable(kind=kind)
    if old and (kind != old.kind or params.vendor not in (None, old.vendor)):
        table = replace(table, vendor=None, base_url=None, ca_file=None)
        table = replace(table, **{key: None for key, kinds in KINDS_WITH.items() if kind not in kinds})
    table = replace(table, **{_FILE_KEYS[field]: None for field in params.unset if field != "key"})
    given = {
        "vendor": params.vendor,
        "base_url": params.base_url,
        "path": params.path,
        "ca_file": params.ca_file,
    }
    table = replace(table, **{key: value for key, value in given.items() if value is not None})
    if params.exclude is not None:
        table = replace(table, exclude=params.exclude or None)
    if params.basic_auth is not None and kind == "self_hosted":
        table = replace(table, basic_auth=table.basic_auth or params.name)
    with blaming_request():
        check_name("name", params.name)
        for key in ("path", "ca_file"):
            if (path := given[key]) is not None:
                check_path(key, path, None)
        provider = check_provider(params.name, table, before.user.path.parent)
    # The checked address is stored, as a pasted one can hold the query that was on the screen.
    return replace(table, base_url=provider.base_url) if params.base_url else table, provider


def _replaced_provider(params: SaveProviderParams, before: Config) -> Provider | None:
    if params.replaces is None:
        return None
    if params.name in before.user.providers:
        raise SidecarError(
            "conflict", f'There is a provider named "{params.name}" already.', "Choose another name."
        )
    return before.user.provider(params.replaces)


def _hand_over(edit: Edit, old: str, new: str) -> None:
    """Removes `old`, and names `new` wherever the file named it."""
    user = edit.before.user
    edit.remove_table("providers", old)
    if user.default == old:
        edit.update("search", values={"default": new})
    for key, names in (("order", user.file.search.order), ("left_out", user.file.search.left_out)):
        if old in names:
            edit.update("search", values={key: [new if name == old else name for name in names]})
    if user.file.defaults.provider == old:
        edit.update("defaults", values={"provider": new})


def _keep_others_left_out(edit: Edit, removed: str) -> Config:
    """With the last provider in a written order gone, the automatic order would take in all the others."""
    before = edit.before.user
    left_out = [name for name in before.file.search.left_out if name != removed]
    edit.update("search", values={"left_out": left_out or None})
    newcomers = [name for name in edit.check().user.order if name not in (*before.order, before.default)]
    edit.update("search", values={"left_out": [*left_out, *newcomers] or None})
    return edit.check()


def _make_default(edit: Edit, name: str) -> None:
    """It also goes first in a written order, or `fallback` would try another provider before it."""
    search = edit.check().user.file.search
    order, left_out = search.order, [other for other in search.left_out if other != name]
    edit.update("search", values={"default": name, "left_out": left_out or None})
    if order:
        edit.update("search", values={"order": list(dict.fromkeys([name, *order]))})


async def _info(
    provider: Provider, config: Config, secrets: SecretReader, searcher: Searcher
) -> ProviderInfo:
    obstacle = config.provider_refusal(provider) or provider.missing_folder()
    if obstacle is None:
        try:
            await secrets.of(provider)
        except SidecarError as error:
            obstacle = error
    indexing, skipped, files, vectors = searcher.folder_state(provider)
    return ProviderInfo(
        name=provider.name,
        kind=provider.kind,
        vendor=provider.vendor_name,
        base_url=provider.base_url,
        path=str(provider.path) if provider.path else None,
        exclude=provider.exclude or None,
        ca_file=str(provider.ca_file) if provider.ca_file else None,
        origin=provider.origin,
        has_login=(provider.kind == "self_hosted" and provider.secret_name is not None) or None,
        available=obstacle is None,
        reason=obstacle.reason if obstacle else None,
        message=obstacle.message if obstacle else None,
        fix=obstacle.fix if obstacle else None,
        remedy=obstacle.remedy if obstacle else None,
        files=files,
        indexing=indexing,
        vectors=vectors,
        skipped=skipped or None,
    )
