"""The shape of the three files. What a shape cannot say is checked in `validate`."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from sidecar.protocol.models import MAX_TOKENS
from sidecar.protocol.permissions import Action, Decision
from sidecar.protocol.providers import KeyStore
from sidecar.protocol.search import Kind, Strategy
from sidecar.protocol.sessions import Settings

DEFAULT_CONTEXT = 4096  # For a model file, and for a server that does not tell its window.

_A_DAY = 86_400


class Table(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class SearchTable(Table, frozen=True):
    default: str | None = None
    strategy: Strategy = "single"
    order: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    deadline: Annotated[float, Meta(gt=0, le=_A_DAY)] = 15.0
    hedge_after: Annotated[float, Meta(ge=0)] = 2.0
    cache_seconds: Annotated[float, Meta(ge=0)] = 300.0


class ProviderTable(Table, frozen=True):
    kind: Kind
    vendor: str | None = field(default=None, name="provider")
    base_url: str | None = None
    path: str | None = None
    exclude: tuple[str, ...] | None = None
    credential: str | None = None
    basic_auth: str | None = None
    ca_file: str | None = None


class KeysTable(Table, frozen=True):
    store: KeyStore = "keyring"


class ModelTable(Table, frozen=True):
    path: str | None = None
    base_url: str | None = None
    name: str | None = None
    credential: str | None = None
    ca_file: str | None = None
    context: Annotated[int, Meta(ge=256)] | None = None
    threads: Annotated[int, Meta(ge=1)] | None = None
    allow_http: bool = False
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    max_tokens: Annotated[int, Meta(ge=1, le=MAX_TOKENS)] | None = None


class NetworkTable(Table, frozen=True):
    pages_through_proxy: bool = False
    public_ranges: tuple[str, ...] = ()
    contact: str | None = None


class OnnxTable(Table, frozen=True):
    path: str | None = None


class DocsTable(Table, frozen=True):
    packages: bool = False
    folders: tuple[str, ...] = ()


class AgentTable(Table, frozen=True):
    mode: Literal["automatic", "selected", "none"] = "automatic"
    tools: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()


class ToolsTable(Table, frozen=True):
    deferred: tuple[str, ...] = ()


class Rule(Table, frozen=True):
    action: Action
    decision: Decision
    host: str | None = None


class UserPolicy(Table, frozen=True):
    trusted: tuple[str, ...] = ()
    rules: tuple[Rule, ...] = ()


class UserFile(Table, frozen=True):
    search: SearchTable = SearchTable()
    providers: dict[str, ProviderTable] = field(default_factory=dict)
    keys: KeysTable = KeysTable()
    model: ModelTable | None = None
    models: dict[str, ModelTable] = field(default_factory=dict)
    network: NetworkTable = NetworkTable()
    check: OnnxTable = OnnxTable()
    embedder: OnnxTable = OnnxTable()
    docs: DocsTable = DocsTable()
    defaults: Settings = Settings()
    profiles: dict[str, tuple[str, ...]] = field(default_factory=dict)
    agents: dict[str, AgentTable] = field(default_factory=dict)
    tools: ToolsTable = ToolsTable()
    policy: UserPolicy = UserPolicy()


class ProjectPolicy(Table, frozen=True):
    rules: tuple[Rule, ...] = ()


class ProjectFile(Table, frozen=True):
    policy: ProjectPolicy = ProjectPolicy()


class OrgSearch(Table, frozen=True):
    kinds: tuple[Kind, ...] | None = None
    base_url: str | None = None
    require_https: bool = False


class OrgModel(Table, frozen=True):
    origins: tuple[str, ...] | None = None


class OrgNetwork(Table, frozen=True):
    """`public_ranges` is whether users may name any, or the ranges within which they may."""

    pages_through_proxy: bool | None = None
    public_ranges: tuple[str, ...] | bool | None = None


class OrgPolicy(Table, frozen=True):
    sandbox: bool = False
    rules: tuple[Rule, ...] = ()


class OrgFile(Table, frozen=True):
    search: OrgSearch = OrgSearch()
    model: OrgModel = OrgModel()
    network: OrgNetwork = OrgNetwork()
    policy: OrgPolicy = OrgPolicy()
