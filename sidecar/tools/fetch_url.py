"""`fetch_url`: one page, or a file of a folder provider or an installed package."""

from functools import partial
from typing import Annotated

from msgspec import Meta

from sidecar.documents.ranking import Prepared
from sidecar.fetch.address import anchor_of, at_anchor, page_url
from sidecar.net.addresses import origin_of
from sidecar.permissions.consent import Proposal
from sidecar.protocol.chat import Call
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.tools import FETCH_URL, WEB_SEARCH
from sidecar.search.plan import check_query
from sidecar.tools.base import (
    Failure,
    Invocation,
    ModelTool,
    PageFindings,
    optional_argument,
    recorded,
    schema_of,
    text_argument,
)
from sidecar.tools.opening import (
    PageJudge,
    RedirectNotFollowed,
    check_address,
    check_folders_allowed,
    is_file,
    may_read_results,
    open_file,
)


async def run(invocation: Invocation) -> PageFindings:
    caller, arguments, rights, services, *_ = invocation
    now = await rights.to_use(FETCH_URL, "net.fetch")
    url, query = text_argument(arguments, "url"), text_argument(arguments, "query").strip()
    part = optional_argument(arguments, "page", Annotated[int, Meta(ge=1)], "a whole number, from 1") or 1
    query, anchor = query and check_query(query), anchor_of(url)
    if is_file(url):
        check_folders_allowed(now.policy)
        of_packages = now.config.user.file.docs.packages
        page = await open_file(url, now.config, services.fetcher, caller, of_packages=of_packages)
        url = at_anchor(url.strip(), "")
    else:
        url, page = await _fetch(invocation, page_url(url), now.cache_seconds)
    return PageFindings(url=url, page=page, anchor=anchor, query=query or None, part=part)


async def _fetch(invocation: Invocation, url: str, max_age: float) -> tuple[str, Prepared]:
    caller, _, rights, services, _, leaks = invocation
    read_rights, origin = partial(rights.to_use, FETCH_URL, "net.fetch"), origin_of(url)

    async def propose() -> Proposal[bool]:
        """Its plan is whether consent to reading search results covers this address."""
        now = await read_rights()
        check_address(url, now)
        if may_read_results(now.policy, origin) and await services.returned.include(now.session, url):
            return now.propose(True, [], url=url)
        warning = await leaks.address_warning(url, now.session, search_is_on=WEB_SEARCH in now.tools)
        if warning and await services.returned.include(now.session, url):
            warning = None  # An engine wrote this address, and not the model.
        return now.propose(False, [origin], url=url, warning=warning)

    agreed = await services.consent.obtain(caller, propose)
    judge = PageJudge(url, "model", read_rights, agreed.once, is_result=agreed.plan)
    return await services.fetcher.fetch(url, caller.client, judge, max_age=max_age)


def failure(error: SidecarError) -> Failure:
    return Failure(
        "PAGE NOT READ.", error, address=error.url if isinstance(error, RedirectNotFollowed) else None
    )


TOOL = ModelTool(
    schema=schema_of(
        FETCH_URL,
        "Read a web page, PDF or text file. A long one comes in parts.",
        url={"type": "string", "description": "Its address. With #anchor, reading starts there."},
        query={"type": "string", "description": "Give only the passages about this."},
        page={"type": "integer", "minimum": 1, "description": "Which part, from 1."},
    ),
    describe=lambda arguments: Call(tool=FETCH_URL, url=recorded(arguments, "url")),
    run=run,
    failure=failure,
)
