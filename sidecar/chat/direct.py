"""A person's own reading of a page. No permission prompt is shown, but deny rules still apply."""

import asyncio
from functools import partial

from sidecar.chat.excerpts import Surprise, part_of
from sidecar.fetch.address import anchor_of, at_anchor, page_url
from sidecar.permissions.rights import read_rights
from sidecar.protocol.base import Notice
from sidecar.protocol.caller import Caller
from sidecar.protocol.tools import ReadParams, ReadResult
from sidecar.search.plan import check_query
from sidecar.text import MAX_TITLE_CHARS, clean_line
from sidecar.tools.base import PageFindings, Services
from sidecar.tools.opening import PageJudge, check_folders_allowed, is_file, open_file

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
        outline=part.outline or None,
        warnings=[Notice(code=each, message=_SURPRISES[each]) for each in part.surprises],
    )


async def _open(params: ReadParams, caller: Caller, services: Services) -> PageFindings:
    rights = partial(
        read_rights, services.files, services.sessions.database, caller.workspace, "net.fetch", None
    )
    query = None if params.query is None else check_query(params.query)
    now, fetcher = await rights(), services.fetcher
    if is_file(params.url):
        check_folders_allowed(now.policy)
        url = at_anchor(params.url.strip(), "")
        page = await open_file(params.url, now.config, fetcher, caller)
    else:
        judge = PageJudge(page_url(params.url), "user", rights)
        url, page = await fetcher.fetch(judge.url, caller.client, judge, max_age=now.cache_seconds)
    return PageFindings(url=url, page=page, anchor=anchor_of(params.url), query=query, part=params.page)
