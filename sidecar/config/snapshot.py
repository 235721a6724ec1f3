"""What the three files said at one moment."""

from pathlib import Path

from msgspec import Struct

from sidecar.config.provider import Provider
from sidecar.config.schema import ModelTable, Rule, UserFile
from sidecar.net.addresses import AddressRange, is_unencrypted, origin_of
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.models import DEFAULT_MODEL
from sidecar.protocol.search import Kind
from sidecar.protocol.sessions import Settings


class Network(Struct, frozen=True, kw_only=True):
    """How pages may be reached."""

    pages_through_proxy: bool = False
    public_ranges: tuple[AddressRange, ...] = ()
    contact: str | None = None


class UserConfig(Struct, frozen=True, kw_only=True):
    """`file` is what was written; the other fields are its parts in their checked form."""

    path: Path
    file: UserFile
    providers: dict[str, Provider]
    models: dict[str, ModelTable]
    network: Network
    checker: Path | None
    embedder: Path | None
    rules: tuple[Rule, ...]
    trusted: tuple[Path, ...]

    @property
    def order(self) -> list[str]:
        """Who takes part. A scraper does so only where the user named it, or has nothing else."""
        search = self.file.search
        if search.order:
            return list(search.order)
        others = [
            name
            for name, provider in self.providers.items()
            if name not in search.left_out and (provider.kind != "scrape" or len(self.providers) == 1)
        ]
        return list(dict.fromkeys([search.default, *others] if search.default else others))

    @property
    def default(self) -> str | None:
        return self.file.search.default or next(iter(self.order), None)

    @property
    def default_model(self) -> str:
        """The id of the model for chats that name none, whether or not there is such a model."""
        return self.file.defaults.model or DEFAULT_MODEL

    def provider(self, name: str) -> Provider:
        if name not in self.providers:
            known = f"Use one of: {', '.join(self.providers)}." if self.providers else "Run `sidecar setup`."
            raise SidecarError("not_found", f'There is no provider named "{name}" in {self.path}.', known)
        return self.providers[name]

    def model(self, model_id: str) -> ModelTable:
        if model_id not in self.models:
            known = f"Use one of: {', '.join(self.models)}." if self.models else "Run `sidecar setup`."
            raise SidecarError("not_found", f'There is no model named "{model_id}" in {self.path}.', known)
        return self.models[model_id]


class Project(Struct, frozen=True, kw_only=True):
    path: Path
    rules: tuple[Rule, ...]
    unread: tuple[str, ...]


class Organisation(Struct, frozen=True, kw_only=True):
    path: Path
    kinds: tuple[Kind, ...] | None
    base_url: str | None
    require_https: bool
    model_origins: tuple[str, ...] | None
    allows_proxy: bool
    public_ranges: tuple[AddressRange, ...] | None
    sandbox: bool
    rules: tuple[Rule, ...]

    def objection_to(self, provider: Provider) -> str | None:
        if self.kinds is not None and provider.kind not in self.kinds:
            return f"allows only these kinds of provider: {', '.join(self.kinds) or 'none'}"
        if provider.base_url is None:
            return None
        if self.base_url not in (None, provider.base_url):
            return f"allows only the address {self.base_url}"
        if self.require_https and not provider.base_url.startswith("https:"):
            return "requires https"
        return None

    def allows_range(self, wanted: AddressRange) -> bool:
        return self.public_ranges is None or any(
            wanted[0] in allowed and wanted[-1] in allowed for allowed in self.public_ranges
        )

    def forbids(self, what: str, objection: str) -> SidecarError:
        return SidecarError(
            "forbidden_by_org",
            f"{what} is not allowed: your organisation {objection}.",
            f"Choose what it allows, or ask whoever manages {self.path}.",
        )


class Config(Struct, frozen=True, kw_only=True):
    """The user's file under the organisation's. Where there are two of those, both bind."""

    user: UserConfig
    organisations: tuple[Organisation, ...]

    @property
    def pins(self) -> Settings:
        return Settings(sandbox=any(org.sandbox for org in self.organisations) or None)

    @property
    def network(self) -> Network:
        """The user's `[network]` table, less what an organisation forbids."""
        wanted, orgs = self.user.network, self.organisations
        return Network(
            pages_through_proxy=wanted.pages_through_proxy and all(org.allows_proxy for org in orgs),
            public_ranges=tuple(
                each for each in wanted.public_ranges if all(org.allows_range(each) for org in orgs)
            ),
            contact=wanted.contact,
        )

    def network_refusal(self) -> SidecarError | None:
        wanted = self.user.network
        for org in self.organisations:
            if wanted.pages_through_proxy and not org.allows_proxy:
                return org.forbids("`pages_through_proxy`", "does not allow reading pages through a proxy")
            if not all(map(org.allows_range, wanted.public_ranges)):
                return org.forbids("`public_ranges`", "does not allow those ranges to count as public")
        return None

    def provider_refusal(self, provider: Provider) -> SidecarError | None:
        for org in self.organisations:
            if objection := org.objection_to(provider):
                return org.forbids(f'The provider "{provider.name}"', objection)
        return None

    def model_refusal(self, model: ModelTable) -> SidecarError | None:
        if model.base_url is None:
            return None
        origin = origin_of(model.base_url)
        for org in self.organisations:
            if org.model_origins is not None and origin not in org.model_origins:
                allowed = ", ".join([*org.model_origins, "a local file"])
                return org.forbids(f"The model at {origin}", f"allows only {allowed}")
            if org.require_https and is_unencrypted(origin):
                return org.forbids(f"The model at {origin}", "requires https")
        return None

    def settings_refusal(self, settings: Settings) -> SidecarError | None:
        for org in self.organisations:
            if org.sandbox and settings.sandbox is False:
                return org.forbids("Turning the sandbox off", "requires it to be on")
        return None
