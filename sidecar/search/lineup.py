"""Choosing who takes part in a search. It runs on the main loop, and nothing leaves the machine."""

import time

from sidecar.config.keys import Keys
from sidecar.config.problem import blaming_request
from sidecar.config.provider import Provider, check_provider
from sidecar.config.schema import ProviderTable
from sidecar.config.snapshot import Config
from sidecar.config.values import check_basic_auth, check_key
from sidecar.permissions.policy import Policy
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import Draft, Outcome, Strategy
from sidecar.providers.base import Query
from sidecar.search.plan import Plan, Target, search_failure, unasked

# What an unnamed draft is called, where it has no vendor to be called after.
_DRAFT_NAMES = {"self_hosted": "searxng", "folder": "folder"}


async def plan_search(
    query: Query, chosen: str | Target | None, strategy: Strategy, config: Config, policy: Policy, keys: Keys
) -> Plan:
    """`chosen` is a provider's name or a draft, and means that one alone. Raises if nobody can be asked."""
    lineup: list[Target | Outcome] = []
    secrets, judged_at = keys.reader(config), time.monotonic()
    for candidate in _candidates(chosen, strategy, config):
        provider = candidate.provider if isinstance(candidate, Target) else candidate
        if refusal := config.provider_refusal(provider) or policy.refusal(provider.origin):
            lineup.append(unasked(provider, "skipped", refusal))
        elif isinstance(candidate, Target):
            lineup.append(candidate)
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
    )


def check_takes_part(
    provider: Provider, chosen: str | Target | None, strategy: Strategy, config: Config, policy: Policy
) -> None:
    """Raises if a provider of a running search has since been removed, changed, left out or refused."""
    if refusal := config.provider_refusal(provider) or policy.refusal(provider.origin):
        raise refusal
    if isinstance(chosen, Target):
        return
    if config.user.providers.get(provider.name) != provider or provider not in _candidates(
        chosen, strategy, config
    ):
        raise SidecarError(
            "not_configured",
            f'"{provider.name}" was removed, changed or left out while the search was running.',
            "Search again.",
        )


def _candidates(chosen: str | Target | None, strategy: Strategy, config: Config) -> list[Provider | Target]:
    user = config.user
    if isinstance(chosen, Target):
        return [chosen]
    if not user.order and (chosen is None or not user.providers):
        raise not_configured(config)
    if chosen is not None:
        return [user.provider(chosen)]
    if strategy != "single":
        return [user.providers[name] for name in user.order]
    # A vendor with no key yet is passed over. What was meant for the user's own folder or server never is.
    candidates: list[Provider | Target] = []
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
            "Run `sidecar providers default NAME`.",
        )
    return SidecarError(
        "not_configured",
        "No search engine is configured.",
        f"Run `sidecar setup`, or add a provider to {path}.",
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
            "no_key", f"{provider.vendor.label} needs a key.", "Give it with the draft, as `key`."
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
