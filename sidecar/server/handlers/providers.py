"""Search, providers, keys and the config file."""

from sidecar.admin.overview import config_info
from sidecar.protocol import methods
from sidecar.protocol.base import Empty
from sidecar.protocol.docs import DocsSettings
from sidecar.protocol.providers import (
    ConfigInfo,
    ConfigureKeysParams,
    ConfigureSearchParams,
    KeyStoreStatus,
    NameParams,
    ProbeParams,
    ProbeResult,
    ProviderList,
    SaveProviderParams,
    SetKeyParams,
)
from sidecar.protocol.search import SearchParams, SearchResult
from sidecar.server.context import Context, handles


@handles(methods.SEARCH_QUERY)
async def search(context: Context, params: SearchParams) -> SearchResult:
    return await context.app.direct_search.query(params, context.workspace)


@handles(methods.PROVIDER_TEST)
async def probe(context: Context, params: ProbeParams) -> ProbeResult:
    return await context.app.direct_search.probe(params, context.workspace)


@handles(methods.PROVIDER_LIST)
async def list_providers(context: Context, params: Empty) -> ProviderList:
    return await context.app.provider_settings.list()


@handles(methods.PROVIDER_SAVE, writes=True)
async def save_provider(context: Context, params: SaveProviderParams) -> ProviderList:
    return await context.app.provider_settings.save(params)


@handles(methods.PROVIDER_REMOVE, writes=True)
async def remove_provider(context: Context, params: NameParams) -> ProviderList:
    return await context.app.provider_settings.remove(params.name)


@handles(methods.DOCS_CONFIGURE, writes=True)
async def configure_docs(context: Context, params: DocsSettings) -> DocsSettings:
    return await context.app.provider_settings.configure_docs(params)


@handles(methods.SEARCH_CONFIGURE, writes=True)
async def configure_search(context: Context, params: ConfigureSearchParams) -> ProviderList:
    return await context.app.provider_settings.configure(params)


@handles(methods.KEY_SET, writes=True)
async def set_key(context: Context, params: SetKeyParams) -> Empty:
    await context.app.key_settings.set(params.name, params.key)
    return Empty()


@handles(methods.KEY_DELETE, writes=True)
async def delete_key(context: Context, params: NameParams) -> Empty:
    await context.app.key_settings.delete(params.name)
    return Empty()


@handles(methods.KEY_STATUS)
async def key_status(context: Context, params: Empty) -> KeyStoreStatus:
    return await context.app.key_settings.status()


@handles(methods.KEY_CONFIGURE, writes=True)
async def configure_keys(context: Context, params: ConfigureKeysParams) -> KeyStoreStatus:
    return await context.app.key_settings.choose_store(params.store, move=params.move)


@handles(methods.CONFIG_GET)
async def get_config(context: Context, params: Empty) -> ConfigInfo:
    return config_info(context.app.files, context.app.keys, context.workspace)
