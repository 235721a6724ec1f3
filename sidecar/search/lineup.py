"""Choosing who takes part in a search. It runs on the main loop, and nothing leaves the machine."""

import time
from collections.abc import Collection

from msgspec.structs import replace

from sidecar.config.keys import Keys
from sidecar.config.problem import blaming_request
from sidecar.config.provider import Provider, check_provider
from sidecar.config.schema import ProviderTable
from sidecar.config.snapshot import Config
from sidecar.config.values import check_basic_auth, check_key
from sidecar.permissions.policy import Policy
from sidecar.permissions.rights import Rights
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.remedies import Remedy
from sidecar.protocol.search import Draft, Outcome, Strategy
from sidecar.providers.base import Query
from sidecar.search.plan import Plan, Target, search_failure, unasked

# What an unnamed draft is called, where it has no vendor to be called after.
_DRAFT_NAMES = {"self_hosted": "searxng", "folder": "folder"}


async def plan_search(query: Query, rights: Rights, draft: Target | None, keys: Keys) -> Plan:
    """A `draft` is asked alone. Raises if nobody can be asked."""
    config, policy, strategy = rights.config, rights.policy, _strategy(rights)
    lineup: list[Target | Outcome] = []
    secrets, judged_at = keys.reader(config), time.monotonic()
    for provider in [draft.provider] if draft else _candidates(rights):
        if refusal := config.provider_refusal(provider) or policy.refusal(provider.origin):
            lineup.append(unasked(provider, "skipped", refusal))
        elif draft:
            lineup.append(draft)
        elif missing := provider.missing_folder():
            lineup.append(unasked(provider, "skipped", missing))
        else:
            try:
                lineup.append(Target(provider, await secrets.of(provider)))
            except SidecarError as error:
                if error.reason == "no_key":
                    lineup.append(unasked(provider, "skipped", error))
                    continue
                lineup.append(unasked(provider, "failed", error))
        if strategy == "single":
            break
    outcomes = [entry for entry in lineup if isinstance(entry, Outcome)]
    if len(outcomes) == len(lineup):
        raise search_failure(outcomes)
    settings = config.user.file.search
    return Plan(
        query=query,
        lineup=tuple(lineup),
        strategy=strategy,
        deadline=settings.deadline,
        hedge_after=settings.hedge_after,
        cache_seconds=settings.cache_seconds,
        judged_at=judged_at,
        embedder=config.user.embedder,
        skips_cache=rights.skips_cache,
    )


def without_asking(plan: Plan, policy: Policy) -> Plan:
    """For a caller that cannot ask: those that need a question are left out, unless that leaves nobody."""

    def settled(entry: Target | Outcome) -> Target | Outcome:
        if isinstance(entry, Outcome) or not (origin := entry.provider.origin):
            return entry
        if policy.standing(origin) == "allowed":
            return entry
        refusal = policy.not_granted(f"The user has not agreed to a search at {origin}.", [origin])
        return unasked(entry.provider, "skipped", refusal)

    narrowed = replace(plan, lineup=tuple(map(settled, plan.lineup)))
    return narrowed if narrowed.targets else plan


def check_may_be_asked(target: Target, now: Rights, agreed: Collection[str]) -> None:
    """The judge of every search. It raises if a provider in a plan has since been refused or left out."""
    provider, config = target.provider, now.config
    if refusal := config.provider_refusal(provider) or now.policy.refusal(provider.origin):
        raise refusal
    is_saved = config.user.providers.get(provider.name) == provider
    if not (target.is_draft or (is_saved and provider in _candidates(now))):
        raise SidecarError(
            "not_configured",
            f'"{provider.name}" was removed, changed or left out while the search was running.',
            "Search again.",
        )
    if obstacle := now.policy.obstacle(provider.origin, agreed):
        raise obstacle


def _strategy(rights: Rights) -> Strategy:
    return rights.settings.strategy or rights.config.user.file.search.strategy


def _candidates(rights: Rights) -> list[Provider]:
    config, user, chosen = rights.config, rights.config.user, rights.settings.provider
    if not user.order and (chosen is None or not user.providers):
        raise not_configured(config)
    if chosen is not None:
        return [user.provider(chosen)]
    if _strategy(rights) != "single":
        return [user.providers[name] for name in user.order]
    # A vendor with no key yet is passed over. What was meant for the user's own folder or server never is.
    candidates = []
    for name in filter(None, dict.fromkeys([user.default, *user.order])):
        candidates.append(provider := user.providers[name])
        if provider.kind != "api":
            break
    return candidates


def not_configured(config: Config) -> SidecarError:
    path = config.user.path
    if config.user.providers:
        return SidecarError(
            "not_configured",
            f"No default search engine is configured in {path}.",
            remedy=Remedy("choose_provider"),
        )
    return SidecarError(
        "not_configured",
        "No search engine is configured.",
        f"Run `sidecar setup`, or add a provider to {path}.",
        remedy=Remedy("add_provider"),
    )


def draft_target(draft: Draft, name: str | None = None, saved_secret: str | None = None) -> Target:
    """A draft brings its own secret: it is never given one that is stored for another origin."""
    table = ProviderTable(
        kind=draft.kind,
        vendor=draft.vendor,
        base_url=draft.base_url,
        path=draft.path,
        exclude=draft.exclude,
        ca_file=draft.ca_file,
    )
    with blaming_request():
        provider = check_provider(name or _DRAFT_NAMES.get(draft.kind) or draft.vendor or "", table, None)
    secret = check_secret(provider, draft.key, draft.basic_auth) or saved_secret
    if provider.kind == "api" and secret is None:
        raise SidecarError(
            "no_key",
            f"{provider.vendor.label} needs a key.",
            "Give it with the draft, as `key`.",
            remedy=Remedy("enter_key", name),
        )
    return Target(provider, secret, is_draft=True)


def check_secret(provider: Provider, key: str | None, basic_auth: str | None) -> str | None:
    for field, value, kind in (("key", key, "api"), ("basicAuth", basic_auth, "self_hosted")):
        if value is not None and provider.kind != kind:
            raise SidecarError(
                "invalid_params",
                f'`{field}` does not apply to kind "{provider.kind}".',
                f'Remove it: it is for kind "{kind}".',
            )
    if key is not None:
        return check_key(key)
    return None if basic_auth is None else check_basic_auth(basic_auth)
