"""What every way of opening a page shares: the check of an address, and files in a folder provider."""

from functools import partial

from sidecar.config.snapshot import Config
from sidecar.documents.ranking import Prepared
from sidecar.fetch.hop import Reach
from sidecar.fetch.sandbox import check_literal_host
from sidecar.fetch.service import Fetcher, Trace
from sidecar.net.addresses import host_of, origin_of
from sidecar.permissions.policy import Policy
from sidecar.protocol.caller import Caller


def is_file(url: str) -> bool:
    return url.strip().lower().startswith("file:")


def check_address(url: str, policy: Policy, reach: Reach) -> str:
    """Raises if `url` is denied or plainly out of reach, and else gives its origin."""
    if refusal := policy.refusal(origin := origin_of(url)):
        raise refusal
    check_literal_host(host_of(url), sandbox=reach.sandbox, public_ranges=reach.network.public_ranges)
    return origin


def check_folders_allowed(policy: Policy) -> None:
    """A deny rule with no host covers the folders too."""
    for action in ("net.fetch", "web.search"):
        if refusal := Policy(action, policy.rule_sets, ()).refusal(None):
            raise refusal


async def open_file(
    url: str,
    config: Config,
    fetcher: Fetcher,
    caller: Caller,
    seconds: float | None = None,
    trace: Trace | None = None,
) -> Prepared:
    """Only a file that one of the user's folder providers would search."""
    from sidecar.search.folder.opening import read_indexed_file

    folders = [
        each for each in config.user.providers.values() if each.path and not config.provider_refusal(each)
    ]
    url = url.strip().partition("#")[0]
    return await fetcher.read_file(
        caller.client, partial(read_indexed_file, url, folders), seconds=seconds, trace=trace
    )
