"""The user's providers, keys and config file."""

from typing import Annotated, Literal

from msgspec import Meta

from sidecar.protocol.base import Notice, Params, Slot, Value
from sidecar.protocol.docs import DocsSettings
from sidecar.protocol.reasons import Reason
from sidecar.protocol.remedies import Remedy
from sidecar.protocol.search import Draft, Indexing, Kind, Patterns, SkippedFiles, Strategy, Vectors
from sidecar.protocol.sessions import Mode, SettingName

DraftField = Literal["vendor", "baseUrl", "path", "exclude", "caFile", "key", "basicAuth"]
Stage = Literal["config", "key", "connect", "tls", "auth", "quota", "reply"]
KeyStore = Literal["keyring", "file"]


class ProviderInfo(Value, frozen=True, kw_only=True):
    name: str
    kind: Kind
    vendor: str | None = None
    base_url: str | None = None
    path: str | None = None
    exclude: Patterns | None = None
    ca_file: str | None = None
    origin: str | None = None
    has_login: Annotated[bool, Meta(description="Basic authentication is sent to it.")] | None = None
    available: bool
    reason: Reason | None = None
    message: str | None = None
    fix: str | None = None
    remedy: Remedy | None = None
    files: (
        Annotated[
            int, Meta(description="A folder's documents, if it has been indexed since the daemon started.")
        ]
        | None
    ) = None
    indexing: Indexing | None = None
    skipped: list[SkippedFiles] | None = None
    vectors: Vectors | None = None


class ProviderList(Value, frozen=True, kw_only=True):
    providers: list[ProviderInfo]
    default: str | None = None
    strategy: Strategy
    order: Annotated[list[str], Meta(description="Who takes part in a search, first to last.")]


class SaveProviderParams(Params, frozen=True, kw_only=True):
    """Fields left out are kept; a new provider needs `kind`. A changed origin needs its key again."""

    name: str
    kind: Kind | None = None
    vendor: str | None = None
    base_url: str | None = None
    path: str | None = None
    exclude: Patterns | None = None
    ca_file: str | None = None
    key: str | None = None
    basic_auth: Annotated[str, Meta(description="`user:password`")] | None = None
    unset: tuple[DraftField, ...] = ()
    make_default: bool = False
    replaces: (
        Annotated[
            str, Meta(description="Removes that provider and its key, and gives this new one its place.")
        ]
        | None
    ) = None


class NameParams(Params, frozen=True):
    name: str


class ProbeParams(Params, frozen=True, kw_only=True):
    """A saved provider, a draft, or both: the draft as it would be saved. Neither means the default."""

    name: str | None = None
    draft: Draft | None = None
    slot: Slot | None = None


class ProbeResult(Value, frozen=True, kw_only=True):
    ok: bool
    ms: int
    stage: Annotated[Stage, Meta(description="The first stage that failed.")] | None = None
    reason: Reason | None = None
    message: str | None = None
    fix: str | None = None
    remedy: Remedy | None = None
    http_status: int | None = None
    indexing: Indexing | None = None
    skipped: list[SkippedFiles] | None = None
    vectors: Vectors | None = None


class ConfigureSearchParams(Params, frozen=True, kw_only=True):
    default: str | None = None
    strategy: Strategy | None = None
    order: Annotated[list[str], Meta(description="An empty list restores the automatic order.")] | None = None
    read: (
        Annotated[Literal["on", "off", "auto"], Meta(description="Every chat's default. `auto` unsets it.")]
        | None
    ) = None


class SetKeyParams(Params, frozen=True, kw_only=True):
    name: Annotated[str, Meta(description="A provider, or the name of a credential.")]
    key: str


class ConfigureKeysParams(Params, frozen=True):
    store: KeyStore
    move: Annotated[bool, Meta(description="Moves the keys in use too. If that fails, nothing changes.")] = (
        False
    )


class KeyStoreStatus(Value, frozen=True, kw_only=True):
    store: KeyStore
    ok: bool
    message: str | None = None
    fix: str | None = None
    remedy: Remedy | None = None


class VendorInfo(Value, frozen=True, kw_only=True):
    kind: Kind
    vendor: str | None = None
    label: str
    needs: list[DraftField]
    help_url: str | None = None


class ModeInfo(Value, frozen=True, kw_only=True):
    id: Mode
    label: str


class ConfigInfo(Value, frozen=True, kw_only=True):
    path: str
    vendors: list[VendorInfo]
    profiles: list[str]
    agents: list[str]
    modes: list[ModeInfo]
    pinned: Annotated[list[SettingName], Meta(description="Settings that the organisation has fixed.")]
    read: Annotated[Literal["on", "off"], Meta(description="The default of that setting.")] | None = None
    docs: DocsSettings | None = None
    keys_revision: (
        Annotated[str, Meta(description="Changes when a key is stored or erased, which outdates a test.")]
        | None
    ) = None
    warnings: list[Notice]
