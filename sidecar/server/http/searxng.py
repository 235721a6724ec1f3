"""`/search`, in the form of SearXNG's JSON API."""

from collections.abc import Mapping, Sequence
from urllib.parse import parse_qsl, urlsplit

import msgspec
from aiohttp import web
from msgspec.structs import replace

from sidecar.chat.calls import Calls
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import Filters, Language, Outcome, Result
from sidecar.protocol.sessions import Settings
from sidecar.protocol.tools import WEB_SEARCH
from sidecar.search.plan import check_query
from sidecar.server.http.call import ApiCall
from sidecar.server.http.errors import error_response, json_response
from sidecar.sessions.history import Given
from sidecar.tools.base import Failure, SearchFindings
from sidecar.tools.web_search import RECENCIES

_ANY = ("", "all", "auto", "none", "None")
_NOT_PAGES = {"images", "videos", "music", "map", "files"}
_LATER_PAGE = [["sidecar", "nothing was searched: there is only one page of results"]]


async def search(call: ApiCall) -> web.Response:
    fields = dict(call.request.query)
    if call.request.method == "POST":
        fields |= parse_qsl((await call.body()).decode(errors="replace"))
    _check(fields)
    query = check_query(fields.get("q", ""))
    if fields.get("pageno", "1") not in ("", "1"):
        return json_response(_reply(query, [], []) | {"unresponsive_engines": _LATER_PAGE})

    config, _ = await call.app.files.settled()
    filters = _with_filters(config.user.file.defaults.filters or Filters(), fields)
    # The caller opens the pages that it wants, so none is opened here.
    settings = Settings(mode="search", read="off", filters=filters)
    # The query is a model's, so it does not stand as the user's message.
    turn, _ = call.app.turns.unstored("A search", settings, Given(), config)
    arguments = {"query": query, "recency": _choice(fields, "time_range", RECENCIES)}
    findings = (
        await Calls(call.app.services, call, turn.session.id, turn).run(WEB_SEARCH, arguments)
    ).findings
    if isinstance(findings, Failure):
        failed = _unresponsive(findings.error.outcomes or ())
        return error_response(findings.error, "/search", unresponsive_engines=failed)
    assert isinstance(findings, SearchFindings)
    return json_response(_reply(query, findings.results, findings.outcomes))


def _check(fields: Mapping[str, str]) -> None:
    if fields.get("format") != "json":
        raise SidecarError("invalid_params", "Results come only as JSON.", "Add format=json.")
    if not (fields.get("pageno") or "1").isdecimal():
        raise SidecarError("invalid_params", "`pageno` must be a number.", "Leave it out.")
    if (asked := set(fields.get("categories", "").split(","))) <= _NOT_PAGES:
        message = f"Sidecar finds web pages, and not {' or '.join(sorted(asked))}."
        raise SidecarError("invalid_params", message, "Leave `categories` out.")


def _with_filters(own: Filters, fields: Mapping[str, str]) -> Filters:
    """A caller can make safe search stricter, and never less strict."""
    level = _choice(fields, "safesearch", ("0", "1", "2"))
    if level == "2" or (level == "1" and not own.safe_search):
        own = replace(own, safe_search=True, safe_search_level="moderate" if level == "1" else "strict")
    if (language := fields.get("language", "")) in _ANY:
        return own
    try:
        return replace(own, language=msgspec.convert(language, Language))
    except msgspec.ValidationError:
        raise SidecarError(
            "invalid_params", "`language` is not a language tag.", "Write it like de or en-US."
        ) from None


def _choice(fields: Mapping[str, str], name: str, choices: Sequence[str]) -> str | None:
    if (value := fields.get(name, "")) in _ANY:
        return None
    if value not in choices:
        raise SidecarError("invalid_params", f"`{name}` must be one of {', '.join(choices)}.")
    return value


def _reply(query: str, results: Sequence[Result], outcomes: Sequence[Outcome]) -> dict[str, object]:
    return {
        "query": query,
        "number_of_results": len(results),
        "results": [_as_searxng(result, position) for position, result in enumerate(results, 1)],
        "answers": [],
        "corrections": [],
        "infoboxes": [],
        "suggestions": [],
        "unresponsive_engines": _unresponsive(outcomes),
        "sidecar": {"outcomes": outcomes},
    }


def _as_searxng(result: Result, position: int) -> dict[str, object]:
    url = urlsplit(result.url)
    return {
        "url": result.url,
        "title": result.title,
        "content": result.snippet,
        "engine": next(iter(result.providers), "sidecar"),
        "engines": result.providers,
        "parsed_url": [url.scheme, url.netloc, url.path, "", url.query, url.fragment],
        "template": "default.html",
        "positions": [position],
        "score": 1 / position,  # Clients sort by it.
        "category": "general",
        "publishedDate": result.published,
    }


def _unresponsive(outcomes: Sequence[Outcome]) -> list[list[str]]:
    return [
        [each.provider, each.message or each.reason or ""]
        for each in outcomes
        if each.reason or each.indexing or each.skipped
    ]
