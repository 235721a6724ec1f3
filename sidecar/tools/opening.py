"""What every way of opening a page shares: the judge of an address, and files in a folder provider."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from sidecar.config.snapshot import Config
from sidecar.documents.ranking import Prepared
from sidecar.fetch.hop import Reach
from sidecar.fetch.sandbox import check_literal_host
from sidecar.fetch.service import Fetcher, Trace
from sidecar.net.addresses import host_of, origin_of
from sidecar.packages.installed import Installed
from sidecar.permissions.policy import Policy
from sidecar.permissions.rights import ReadRights, Rights
from sidecar.protocol.caller import Caller
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.tools import FETCH_URL


@dataclass(frozen=True)
class PageJudge:
    """The judge of every page, which is asked about `url` and then about each redirect.

    The rule for redirects follows from who chose the address:

    - a `model`: each origin needs its own consent;
    - an `engine`: a redirect is the site's choice, so the user's answer covers where it leads;
    - the `user`: no consent is needed, and the host may be a private one. Where it leads may not.

    `agreed` are the origins that the user has allowed for this call alone. If `is_result`, a search has
    returned the address, so that consent to reading results serves too.
    """

    url: str
    chosen_by: Literal["model", "engine", "user"]
    read_rights: ReadRights
    agreed: Collection[str] = ()
    is_result: bool = False

    async def __call__(self, hop: str) -> Reach:
        now = await self.read_rights()
        if self.chosen_by == "user":
            is_own_host = host_of(hop) == host_of(self.url) and not now.config.pins.sandbox
            return check_address(hop, now, may_be_private=is_own_host)
        reach, origin = check_address(hop, now), origin_of(hop)
        obstacle = now.policy.obstacle(origin, self.agreed)
        if obstacle is None or (self.is_result and may_read_results(now.policy, origin)):
            return reach
        if self.chosen_by == "engine" and self.agreed and now.policy.standing(origin) == "ask":
            return reach
        if self.chosen_by == "model" and origin != origin_of(self.url):
            raise RedirectNotFollowed(hop)
        raise obstacle


class RedirectNotFollowed(SidecarError):
    """Its address is a stranger's text, so it is kept out of Sidecar's own sentences."""

    def __init__(self, url: str) -> None:
        super().__init__(
            "redirected",
            f"The page redirects to {origin_of(url)}, which the user has not agreed to.",
            f"To have the user asked, call {FETCH_URL} with the new address.",
        )
        self.url = url


def check_address(url: str, now: Rights, *, may_be_private: bool = False) -> Reach:
    """Raises if `url` is denied or plainly out of reach, and else says what a request for it may dial."""
    if refusal := now.policy.refusal(origin_of(url)):
        raise refusal
    reach = Reach(now.settings.sandbox is not False and not may_be_private, now.config.network)
    check_literal_host(host_of(url), sandbox=reach.sandbox, public_ranges=reach.network.public_ranges)
    return reach


def may_read_results(policy: Policy, origin: str) -> bool:
    return not replace(policy, action="web.read").obstacle(origin, ())


def is_file(url: str) -> bool:
    return url.strip().lower().startswith("file:")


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
    *,
    of_packages: bool = False,
) -> Prepared:
    """Only a file that a folder provider would search, or with `of_packages`, a search of packages."""
    from sidecar.search.folder.opening import path_of, read_indexed_file

    folders = [
        each for each in config.user.providers.values() if each.path and not config.provider_refusal(each)
    ]
    url = url.strip().partition("#")[0]

    def load() -> tuple[bytes, str]:
        if of_packages and (source := Installed(caller.workspace).read(path_of(url))) is not None:
            return source, "source.txt"  # As plain text, each line has the anchor that a result links to.
        return read_indexed_file(url, folders)

    return await fetcher.read_file(caller.client, load, seconds=seconds, trace=trace)
