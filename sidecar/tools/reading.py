"""Opening a search's files and top pages side by side. One that cannot be read leaves its snippet."""

import asyncio
from collections.abc import Collection

import anyio
from msgspec.structs import replace

from sidecar.config.snapshot import Config
from sidecar.documents.passages import title_of
from sidecar.documents.ranking import Prepared
from sidecar.embedding.model import Gist
from sidecar.fetch.address import page_url
from sidecar.fetch.hop import Reach
from sidecar.fetch.service import Trace
from sidecar.net.addresses import origin_of
from sidecar.permissions.consent import Proposal
from sidecar.permissions.rights import Rights
from sidecar.protocol.chat import Call, ChatEvent
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.tools import WEB_SEARCH, OpenedPage
from sidecar.providers.searxng import results_page
from sidecar.search.plan import by_words_alone
from sidecar.search.service import Searcher
from sidecar.tools.base import Invocation, SearchFindings
from sidecar.tools.opening import PageJudge, check_address, is_file, open_file

_WEB_PAGES_TO_READ = 3
_READING_SECONDS = 8


async def read_top_results(
    invocation: Invocation, findings: SearchFindings, rights: Rights, call: Call
) -> SearchFindings:
    """`rights` are those under which the search ran, and `call` is its record so far."""
    urls = _worth_opening(findings, rights)
    if not urls:
        return findings
    reading = _Reading(invocation, call, urls)
    await invocation.record(call)
    await reading.get_consent()
    await reading.save()
    if pending := [urls[place] for place in reading.pending]:
        caller = invocation.caller
        caller.emit(
            ChatEvent(
                session_id=rights.session.id, request_id=caller.request_id, type="reading", urls=pending
            )
        )
    async with anyio.create_task_group() as group:
        for place in reading.pending:
            group.start_soon(reading.open, place)
    findings = replace(findings, pages=reading.pages, opened=reading.record())
    return await with_meaning(findings, rights.config, invocation.services.searcher)


async def with_meaning(findings: SearchFindings, config: Config, searcher: Searcher) -> SearchFindings:
    """Has the embedder, if there is one, compare the passages of the pages with the query."""
    if not (config.user.embedder and findings.pages):
        return findings
    gists = await asyncio.to_thread(_gists_of, findings)
    try:
        cosines = await searcher.closeness(config, findings.query, list(gists.values()))
    except SidecarError as error:
        outcomes = [
            by_words_alone(each, error) if each.status == "ok" else each for each in findings.outcomes
        ]
        return replace(findings, outcomes=outcomes)
    return replace(findings, closeness={spot: cosines[n] for n, spot in enumerate(gists) if n in cosines})


def _gists_of(findings: SearchFindings) -> dict[tuple[int, int], Gist]:
    """The best by words come first, since there may be time to embed only those."""
    everything = [(place, n) for place, page in findings.pages.items() for n in range(len(page.passages))]
    gists = {}
    for place, index in dict.fromkeys(findings.ranked() + everything):
        page = findings.pages[place]
        if not (passage := page.passages[index]).is_listing:
            text = page.document.text[passage.start : passage.end]
            gists[place, index] = Gist.of(title_of(page.document, passage), text, page.language)
    return gists


def _worth_opening(findings: SearchFindings, rights: Rights) -> dict[int, str]:
    """By their place in the results, which are already one to a page."""
    if rights.settings.read == "off":
        return {}
    # Opening an engine's own page of results would only search again.
    engines = tuple(
        results_page(each.base_url) for each in rights.config.user.providers.values() if each.base_url
    )
    urls = dict(enumerate(result.url for result in findings.results))
    web = [place for place, url in urls.items() if not is_file(url) and not url.startswith(engines)]
    chosen = web[:_WEB_PAGES_TO_READ] if rights.settings.read == "on" else []
    return {place: url for place, url in urls.items() if is_file(url) or place in chosen}


class _Reading:
    def __init__(self, invocation: Invocation, call: Call, urls: dict[int, str]) -> None:
        self.pages: dict[int, Prepared] = {}
        self._invocation = invocation
        self._urls = urls
        self._call = call
        self._begun: set[int] = set()
        self._failures: dict[int, OpenedPage] = {}
        self._agreed_once: Collection[str] = ()

    @property
    def pending(self) -> list[int]:
        return [place for place in self._urls if place not in self._failures and place not in self.pages]

    def record(self) -> list[OpenedPage]:
        """A page that is still pending counts as cancelled, which is what a stop or a crash leaves true."""

        def entry(place: int, url: str) -> OpenedPage:
            if place in self.pages:
                return OpenedPage(url=url, status="read")
            cancelled = OpenedPage(
                url=url, status="failed" if place in self._begun else "skipped", reason="cancelled"
            )
            return self._failures.get(place, cancelled)

        return [entry(place, url) for place, url in self._urls.items()]

    async def save(self) -> None:
        await self._invocation.record(replace(self._call, pages=self.record()))

    async def get_consent(self) -> None:
        """One question covers all the web pages. A folder's files need none."""
        caller = self._invocation.caller
        web = [place for place, url in self._urls.items() if not is_file(url)]

        async def propose() -> Proposal[None]:
            now = await self._rights()
            for place in web:
                try:
                    check_address(url := page_url(self._urls[place]), now)
                    if not caller.can_ask and now.policy.standing(origin := origin_of(url)) != "allowed":
                        message = (
                            "There is no permission for reading search results, and this client cannot ask."
                        )
                        raise now.policy.not_granted(message, [origin])
                except SidecarError as error:
                    self._fail(place, error, was_requested=False)
            urls = [self._urls[place] for place in web if place not in self._failures]
            origins = list(dict.fromkeys(map(origin_of, urls)))
            # A client that does not know `urls` still shows a question about reading a page.
            return now.propose(None, origins, url=urls[0] if urls else None, urls=urls)

        try:
            if web:
                self._agreed_once = (await self._invocation.services.consent.obtain(caller, propose)).once
        except SidecarError as error:
            for place in set(web) - self._failures.keys():
                self._fail(place, error, was_requested=False)

    async def open(self, place: int) -> None:
        caller, _, rights, services, *_ = self._invocation
        url, trace = self._urls[place], Trace()

        async def judge(hop: str) -> Reach:
            if place not in self._begun:  # Its turn has come. A request is recorded before it is sent.
                self._begun.add(place)
                await self.save()
            return await PageJudge(url, "engine", self._rights, self._agreed_once)(hop)

        try:
            now = await rights.to_use(WEB_SEARCH, "web.search")
            if is_file(url):
                self.pages[place] = await open_file(
                    url, now.config, services.fetcher, caller, _READING_SECONDS, trace
                )
            else:
                _, self.pages[place] = await services.fetcher.fetch(
                    page_url(url),
                    caller.client,
                    judge,
                    max_age=now.cache_seconds,
                    seconds=_READING_SECONDS,
                    trace=trace,
                )
        except SidecarError as error:
            # A site that cannot be reached has failed, though no request got as far as being written.
            self._fail(place, error, was_requested=trace.was_sent or error.reason in ("unreachable", "tls"))

    async def _rights(self) -> Rights:
        now = await self._invocation.rights.to_use(WEB_SEARCH, "web.read")
        if now.settings.read != "on":
            raise SidecarError("tool_unavailable", "Reading was switched off for this chat.")
        return now

    def _fail(self, place: int, error: SidecarError, *, was_requested: bool) -> None:
        self._failures[place] = OpenedPage(
            url=self._urls[place],
            status="failed" if was_requested else "skipped",
            reason=error.reason,
            message=error.message,
            fix=error.fix,
            remedy=error.remedy,
        )
