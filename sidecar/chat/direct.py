"""A person's own reading of a page or a package. Nobody is asked for permission, but deny rules apply."""

import asyncio
from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from sidecar.chat.excerpts import Surprise, part_of, source_passages
from sidecar.embedding.model import Gist
from sidecar.fetch.address import anchor_of, at_anchor, page_url
from sidecar.packages.results import as_entries
from sidecar.permissions.rights import read_rights
from sidecar.protocol.base import Notice
from sidecar.protocol.caller import Caller, Workspace
from sidecar.protocol.docs import DocsParams, DocsResult
from sidecar.protocol.tools import ReadParams, ReadResult
from sidecar.search.folder.opening import path_of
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


async def look_up_for_person(params: DocsParams, workspace: Workspace, services: Services) -> DocsResult:
    async def closeness(query: str, gists: Sequence[Gist]) -> dict[int, float]:
        """The config is read only for this, so that a broken one costs no more than the embedder."""
        return await services.searcher.closeness(services.files.load(), query, gists)

    document = path_of(params.document) if params.document and is_file(params.document) else None
    found = await services.packages.search(
        check_query(params.query), params.package, workspace, closeness, document
    )
    entries, results = as_entries([*found.by_name, *found.by_words]), []
    for place, (result, page) in enumerate(zip(entries.results, entries.pages, strict=True)):
        chosen = [page.passages[index] for at, index in entries.ranked if at == place]
        results.append(replace(result, passages=source_passages(page.document, result.url, chosen)))
    return DocsResult(
        results=results, definitions=len(found.by_name), outcomes=found.outcomes, warnings=found.warnings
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
        page = await open_file(params.url, now.config, fetcher, caller, of_packages=True)
    else:
        judge = PageJudge(page_url(params.url), "user", rights)
        url, page = await fetcher.fetch(judge.url, caller.client, judge, max_age=now.cache_seconds)
    return PageFindings(url=url, page=page, anchor=anchor_of(params.url), query=query, part=params.page)
