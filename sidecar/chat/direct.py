"""A person's own reading of a page. No permission prompt is shown, but deny rules still apply."""

import asyncio

from sidecar.chat.excerpts import Surprise, part_of
from sidecar.fetch.address import anchor_of, at_anchor, page_url
from sidecar.fetch.hop import Reach
from sidecar.net.addresses import host_of
from sidecar.permissions.current import read_permissions
from sidecar.protocol.base import Notice
from sidecar.protocol.caller import Caller
from sidecar.protocol.tools import ReadParams, ReadResult
from sidecar.search.plan import check_query
from sidecar.text import MAX_TITLE_CHARS, clean_line
from sidecar.tools.base import PageFindings, Services
from sidecar.tools.opening import check_address, check_folders_allowed, is_file, open_file

_PART_CHARS = 20_000
_BEST_PART_CHARS = 4000
_SURPRISES: dict[Surprise, str] = {
    "no_such_anchor": "The page has no such anchor, so it was ignored.",
    "start_left_out": "This starts at the #anchor. Remove it from the URL to read from the top.",
    "no_match": "Nothing on the page matches the query, so the page is shown unfiltered.",
}


async def read_for_person(params: ReadParams, caller: Caller, services: Services) -> ReadResult:
    findings = await _open(params, caller, services)
    part = await asyncio.to_thread(part_of, findings, _BEST_PART_CHARS if findings.query else _PART_CHARS)
    return ReadResult(
        title=clean_line(findings.page.document.title, MAX_TITLE_CHARS),
        url=findings.url,
        text=part.text,
        page=part.number,
        pages=part.count,
        warnings=[Notice(code=each, message=_SURPRISES[each]) for each in part.surprises],
    )


async def _open(params: ReadParams, caller: Caller, services: Services) -> PageFindings:
    files, database, fetcher = services.files, services.sessions.database, services.fetcher

    async def judge(hop: str) -> Reach:
        _, config, policy = await read_permissions(files, database, caller.workspace, "net.fetch", None)
        # The user chose this host, so it may be a private one. They did not choose where it redirects to.
        is_free = host_of(hop) == host_of(page_url(params.url)) or config.user.file.defaults.sandbox is False
        reach = Reach(bool(config.pins.sandbox) or not is_free, config.network)
        check_address(hop, policy, reach)
        return reach

    query = None if params.query is None else check_query(params.query)
    _, config, policy = await read_permissions(files, database, caller.workspace, "net.fetch", None)
    if is_file(params.url):
        check_folders_allowed(policy)
        url, page = at_anchor(params.url.strip(), ""), await open_file(params.url, config, fetcher, caller)
    else:
        max_age = config.user.file.search.cache_seconds
        url, page = await fetcher.fetch(page_url(params.url), caller.client, judge, max_age=max_age)
    return PageFindings(url=url, page=page, anchor=anchor_of(params.url), query=query, part=params.page)
