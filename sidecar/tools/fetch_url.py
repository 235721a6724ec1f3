"""`fetch_url`."""

from sidecar.fetch.address import page_url
from sidecar.fetch.sandbox import check_literal_host
from sidecar.net.addresses import host_of, origin_of
from sidecar.permissions.consent import Proposal
from sidecar.protocol.chat import Call
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.tools import FETCH_URL
from sidecar.tools.base import (
    Failure,
    Invocation,
    ModelTool,
    PageFindings,
    recorded,
    schema_of,
    text_argument,
)


async def run(invocation: Invocation) -> PageFindings:
    caller, arguments, rights, services, _ = invocation

    async def propose() -> Proposal[tuple[str, bool]]:
        now = await rights.to_use(FETCH_URL, "net.fetch")
        url, sandbox = page_url(text_argument(arguments, "url")), now.settings.sandbox is not False
        if refusal := now.policy.refusal(origin_of(url)):
            raise refusal
        check_literal_host(host_of(url), sandbox=sandbox)
        return now.propose((url, sandbox), [origin_of(url)], url=url)

    async def check_hop(next_url: str) -> bool:
        now, origin = await rights.to_use(FETCH_URL, "net.fetch"), origin_of(next_url)
        if refusal := now.policy.refusal(origin):
            raise refusal
        if origin != origin_of(url) and now.policy.standing(origin) != "allowed":
            raise RedirectNotFollowed(next_url)
        return now.settings.sandbox is not False

    url, sandbox = (await services.consent.obtain(caller, propose)).plan
    last_url, article = await services.fetcher.fetch(url, sandbox=sandbox, check_hop=check_hop)
    return PageFindings(last_url, article.title or last_url, article.text)


class RedirectNotFollowed(SidecarError):
    """Its address is a stranger's text, so it is kept out of Sidecar's own sentences."""

    def __init__(self, url: str) -> None:
        super().__init__(
            "redirected",
            f"The page redirects to {origin_of(url)}, which the user has not agreed to.",
            f"To have the user asked, call {FETCH_URL} with the new address.",
        )
        self.url = url


def failure(error: SidecarError) -> Failure:
    return Failure(
        "PAGE NOT READ.", error, address=error.url if isinstance(error, RedirectNotFollowed) else None
    )


TOOL = ModelTool(
    schema=schema_of(
        FETCH_URL,
        "Read one web page as text.",
        url={"type": "string", "description": "The page's http or https address."},
    ),
    describe=lambda arguments: Call(tool=FETCH_URL, url=recorded(arguments, "url")),
    run=run,
    failure=failure,
)
