"""A fake of each search vendor, which refuses a wrong method, header, key or field as the vendor would.

with FakeBrave(per_second=1) as brave:
    brave.results = [Page("Title", "https://example.org/", "Snippet")]  # or a function of the query
    config = brave.toml("work")                                         # the key is `brave.key`
    ...
    assert brave.queries == ["python"]

Each is a LoopbackServer, so it can also be held, or scripted: `brave.script(brave.spent())`.
"""

import html
import re
import threading
from collections import deque
from contextlib import suppress
from typing import ClassVar, NamedTuple
from urllib.parse import quote

from tests.support.http_server import LoopbackServer, Reply, html_reply, json_reply, redirect

KEY = "sk-test-4f9a1c7e52b8d360"


class Page(NamedTuple):
    title: str
    url: str
    snippet: str | None = ""
    published: str | None = None


def pages(count=3, site="example.org"):
    return [Page(f"Title {n}", f"https://{site}/{n}", f"Snippet {n}.") for n in range(1, count + 1)]


def one_of(*values):
    return lambda value: value in values


def like(pattern):
    return lambda value: isinstance(value, str) and re.fullmatch(pattern, value, re.DOTALL)


def between(low, high):
    return lambda value: type(value) is int and low <= value <= high


def table(**checks):
    return lambda value: isinstance(value, dict) and not _wrong_field(value, checks)


def is_flag(value):
    return isinstance(value, bool)


def is_text_list(value):
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _wrong_field(fields, checks):
    return next((name for name, value in fields.items() if not checks.get(name, one_of())(value)), None)


_RECENCY = one_of("day", "week", "month", "year")


class FakeVendor(LoopbackServer):
    """`checks` lists the fields that a search for snippets may have, each with a test of its value."""

    kind, vendor = "api", None
    method, path, query_field = "POST", "/search", "query"
    key_header, key_prefix = "authorization", "Bearer "

    def __init__(self, results=None, *, key=KEY, ssl_context=None):
        super().__init__(ssl_context=ssl_context)
        self.results = pages() if results is None else results
        self.key = key if self.kind == "api" else None

    def toml(self, name):
        """This fake's entry for a config file."""
        vendor = f'provider = "{self.vendor}"\n' if self.vendor else ""
        return f'[providers.{name}]\nkind = "{self.kind}"\n{vendor}base_url = "{self.url}"\n'

    @property
    def draft(self):
        """This fake as the protocol's Draft, key included."""
        draft = {"kind": self.kind, "vendor": self.vendor, "baseUrl": self.url, "key": self.key}
        return {name: value for name, value in draft.items() if value}

    @property
    def queries(self):
        return [self.fields_of(request).get(self.query_field) for request in self.requests]

    def fields_of(self, request):
        if request.method == "GET":
            return request.params
        if request.headers.get("content-type", "").startswith("application/x-www-form-urlencoded"):
            return request.form if self.kind != "api" else {}
        with suppress(ValueError):
            if request.headers.get("content-type", "").startswith("application/json"):
                return request.json
        return {}

    def respond(self, request):
        if request.path != self.path:
            return html_reply("<h1>Not Found</h1>", 404)
        if request.method != self.method:
            return html_reply("<h1>Method Not Allowed</h1>", 405)
        if self.key and request.headers.get(self.key_header) != self.key_prefix + self.key:
            return self.bad_key()
        fields = self.fields_of(request)
        query = fields.get(self.query_field)
        if wrong := (_wrong_field(fields, self.checks) if query else self.query_field):
            return self.invalid(wrong)
        if refusal := self.refusal(request, fields):
            return refusal
        return self.found(self.results(query) if callable(self.results) else self.results, fields)

    def refusal(self, request, fields):
        """Any reason of this vendor's own not to search."""


class FakeSearxng(FakeVendor):
    """Also settable: `json_enabled`, `limiter`, `unresponsive` (pairs), `authorization` (the header)."""

    kind, method, query_field = "self_hosted", "GET", "q"
    json_enabled, limiter, unresponsive, authorization = True, False, (), None
    checks: ClassVar = {
        "q": like(".+"),
        "format": like(".*"),
        "time_range": _RECENCY,
        "language": like("auto|all|[a-z]{2,3}(-[a-zA-Z]{2})?"),
        "safesearch": one_of("0", "1", "2"),
    }

    def invalid(self, field):
        return json_reply({"error": f"Invalid value for parameter {field}"}, 400)

    def throttled(self):
        return Reply(429, "Too Many Requests")

    def refusal(self, request, fields):
        headers = request.headers
        if self.authorization and headers.get("authorization") != self.authorization:
            return html_reply("<h1>Unauthorized</h1>", 401, {"WWW-Authenticate": "Basic"})
        if self.limiter and not (
            re.search(r"text/html|\*/\*", headers.get("accept", ""))
            and headers.get("accept-language")
            and re.search("gzip|deflate", headers.get("accept-encoding", ""))
            and not re.match("$|curl|python|Go-http-client", headers.get("user-agent", ""), re.IGNORECASE)
        ):
            return self.throttled()
        if fields.get("format") != "json":
            return html_reply("<!doctype html><title>SearXNG</title>")
        if not self.json_enabled:
            return html_reply("<!doctype html><h1>Forbidden</h1>", 403)
        if re.search(r"(^|\s)!!\w", fields["q"]):
            return redirect("https://elsewhere.invalid/search")
        return None

    def found(self, results, fields):
        rows = [
            {"url": url, "title": title, "content": snippet, "publishedDate": published, "engine": "fake"}
            for title, url, snippet, published in results
        ]
        return json_reply({"query": fields["q"], "results": rows, "unresponsive_engines": self.unresponsive})


class FakeBrave(FakeVendor):
    """Allows `per_second` requests in any one second, and counts the others in `rejected`."""

    vendor, method, path, query_field = "brave", "GET", "/res/v1/web/search", "q"
    key_header, key_prefix = "x-subscription-token", ""
    checks: ClassVar = {
        "q": lambda text: len(text) <= 600 and len(text.split()) <= 75,
        "count": like("[1-9]|1[0-9]|20"),
        "result_filter": one_of("web"),
        "text_decorations": one_of("true", "false"),
        "freshness": one_of("pd", "pw", "pm", "py"),
        "safesearch": one_of("off", "moderate", "strict"),
        "country": like(
            "ALL|AR|AU|AT|BE|BR|CA|CL|DK|FI|FR|DE|HK|IN|ID|IT|JP|KR|MY|MX|NL|NZ|NO|CN|PL|PT|PH|RU|SA|ZA|ES|SE|CH"
            "|TW|TR|GB|US"
        ),
        "search_lang": like(
            "ar|eu|bn|bg|ca|zh-hans|zh-hant|hr|cs|da|nl|en|en-gb|et|fi|fr|gl|de|gu|he|hi|hu|is|it|jp|kn|ko|lv|lt"
            "|ms|ml|mr|nb|pl|pt-br|pt-pt|pa|ro|ru|sr|sk|sl|es|sv|ta|te|th|tr|uk|vi"
        ),
    }

    def __init__(self, results=None, *, per_second=50, **options):
        super().__init__(results, **options)
        self.per_second = per_second
        self.rejected = 0
        self._served = deque()
        self._counting = threading.Lock()

    def bad_key(self):
        return self._error(422, "SUBSCRIPTION_TOKEN_INVALID", {"component": "authentication"})

    def invalid(self, field):
        return self._error(422, "VALIDATION", {"errors": [{"loc": ["query", field], "msg": "Invalid"}]})

    def spent(self):
        return self._error(402, "USAGE_LIMIT_EXCEEDED", {"current_spend": 5, "usage_limit": 5})

    def throttled(self):
        return self._error(429, "RATE_LIMITED", {"rate_limit": self.per_second, "quota_limit": 2000})

    def refusal(self, request, fields):
        with self._counting:
            while self._served and self._served[0] <= request.time - 1:
                self._served.popleft()
            if len(self._served) >= self.per_second:
                self.rejected += 1
                return self.throttled()
            self._served.append(request.time)
        return None

    def found(self, results, fields):
        rows = [
            {"title": _escape(title), "url": url, "description": _escape(snippet), "page_age": published}
            for title, url, snippet, published in results[: int(fields.get("count", 20))]
        ]
        web = {"web": {"type": "search", "results": rows}} if rows else {}
        return json_reply({"type": "search", "query": {"original": fields["q"]}, **web}, 200, self._limits())

    def _error(self, status, code, meta):
        error = {"status": status, "code": code, "detail": code.capitalize(), "meta": meta}
        return json_reply({"type": "ErrorResponse", "error": error}, status, self._limits())

    def _limits(self):
        return {
            "X-RateLimit-Limit": f"{self.per_second}, 0",
            "X-RateLimit-Policy": f"{self.per_second};w=1, 0;w=2592000",
            "X-RateLimit-Remaining": f"{max(self.per_second - len(self._served), 0)}, 0",
            "X-RateLimit-Reset": "1, 1204364",
        }


class FakeTavily(FakeVendor):
    vendor = "tavily"
    checks: ClassVar = {
        "query": like(".{1,1500}"),
        "max_results": between(0, 20),
        "search_depth": one_of("basic", "fast", "ultra-fast"),
        "include_answer": one_of(False),
        "include_raw_content": one_of(False),
        "include_published_date": is_flag,
        "time_range": _RECENCY,
        "country": like("[a-z ]{4,}"),
        "language": like("[a-z]{2}"),
        "filter_by_language": is_flag,
        "include_domains": is_text_list,
        "exclude_domains": is_text_list,
    }

    def bad_key(self):
        return self._error(401, "Unauthorized: missing or invalid API key.")

    def invalid(self, field):
        return json_reply({"detail": [{"loc": ["body", field], "msg": f"Invalid {field}"}]}, 422)

    def spent(self):
        return self._error(432, "The plan's limit is used up.")

    def throttled(self):
        return self._error(429, "Too many requests.")

    def found(self, results, fields):
        rows = [
            {"url": url, "title": title, "content": snippet, "published_date": published, "score": 0.5}
            for title, url, snippet, published in results[: fields.get("max_results", 5)]
        ]
        return json_reply({"query": fields["query"], "answer": None, "results": rows})

    def _error(self, status, text):
        return json_reply({"detail": {"error": text}}, status)


class FakeKagi(FakeVendor):
    vendor, path = "kagi", "/api/v1/search"
    checks: ClassVar = {
        "query": like(".+"),
        "limit": between(1, 1024),
        "filters": table(region=like("[a-z]{2}"), after=like(r"\d{4}-\d\d-\d\d")),
        "lens": table(sites_included=is_text_list, sites_excluded=is_text_list),
        "safe_search": is_flag,
    }

    def bad_key(self):
        return self._error(400, "general.invalid_token", "Invalid token")

    def invalid(self, field):
        return self._error(400, "invalid", f"Invalid {field}")

    def throttled(self):
        return self._error(429, "limit", "Limit reached")

    spent = throttled

    def found(self, results, fields):
        rows = [
            {"url": url, "title": title, "snippet": snippet, "time": published}
            for title, url, snippet, published in results[: fields.get("limit")]
        ]
        return json_reply({"meta": {"trace": "0", "ms": 1}, "data": {"search": rows} if rows else {}})

    def _error(self, status, code, text):
        return json_reply({"meta": {}, "data": None, "errors": [{"code": code, "message": text}]}, status)


class FakeExa(FakeVendor):
    vendor, key_header, key_prefix = "exa", "x-api-key", ""
    checks: ClassVar = {
        "query": like(".+"),
        "numResults": between(1, 100),
        "type": one_of("auto"),
        "contents": table(highlights=table(maxCharacters=between(1, 10_000))),
        "startPublishedDate": like(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z"),
        "userLocation": like("[A-Z]{2}"),
        "moderation": is_flag,
        "includeDomains": is_text_list,
        "excludeDomains": is_text_list,
    }

    def bad_key(self):
        return self._error(401, "INVALID_API_KEY", "Invalid API key.")

    def invalid(self, field):
        return self._error(400, "INVALID_REQUEST_BODY", f"Invalid input at {field}")

    def spent(self):
        return self._error(402, "NO_MORE_CREDITS", "No more credits.")

    def throttled(self):
        return self._error(429, "RATE_LIMIT_EXCEEDED", "Rate limit exceeded.")

    def found(self, results, fields):
        rows = [
            {"id": url, "url": url, "title": title, "publishedDate": published}
            | ({"highlights": [snippet]} if snippet and "contents" in fields else {})
            for title, url, snippet, published in results[: fields.get("numResults", 10)]
        ]
        return json_reply({"requestId": "0", "results": rows})

    def _error(self, status, tag, text):
        return json_reply({"requestId": "0", "error": text, "tag": tag}, status)


class FakeJina(FakeVendor):
    vendor, path, query_field = "jina", "/", "q"
    checks: ClassVar = {
        "q": like(".+"),
        "num": between(0, 20),
        "gl": like("[a-z]{2}"),
        "hl": like("(?!zh)[a-z]{2}|zh-cn|zh-tw"),
        "site": is_text_list,
    }

    def bad_key(self):
        return self._error(40102, "AuthenticationFailedError", "Invalid API key")

    def invalid(self, field):
        return self._error(40001, "ParamValidationError", f"Invalid {field}")

    def spent(self):
        return self._error(40203, "InsufficientBalanceError", "Account balance not enough")

    def throttled(self):
        return self._error(42903, "RateLimitTriggeredError", "Per key rate limit exceeded")

    def refusal(self, request, fields):
        if request.headers.get("accept") != "application/json":
            return Reply(200, "[1] Title: Plain text", {"Content-Type": "text/plain"})
        if request.headers.get("x-respond-with") != "no-content":
            return self.invalid("X-Respond-With")  # The real one would crawl each page, and bill for it.
        return None

    def found(self, results, fields):
        if not results:
            text = f"No search results available for query {fields['q']}"
            return self._error(42206, "AssertionFailureError", text)
        rows = [
            {"title": title, "url": url, "description": snippet, "date": published}
            for title, url, snippet, published in results[: fields.get("num", 10)]
        ]
        return json_reply({"code": 200, "status": 20000, "data": rows})

    def _error(self, subcode, name, text):
        code = subcode // 100
        return json_reply(
            {"data": None, "code": code, "name": name, "status": subcode, "message": text}, code
        )


class FakeDuckDuckGo(FakeVendor):
    kind, vendor, path, query_field = "scrape", "duckduckgo", "/html/", "q"
    checks: ClassVar = {
        "q": like(".{1,499}"),
        "b": one_of(""),
        "df": one_of("", "d", "w", "m", "y"),
        "kl": like("|(?!gb|en)[a-z]{2}-(?!ja|ko)[a-z]{2,3}"),
    }

    def invalid(self, field):
        return html_reply(f"<p>Invalid {field}</p>", 400)

    def throttled(self):
        return html_reply('<form id="challenge-form" action="//duckduckgo.com/anomaly.js"></form>', 202)

    def refusal(self, request, fields):
        return redirect("https://elsewhere.invalid/") if re.search(r"(^|\s)!\w", fields["q"]) else None

    def found(self, results, fields):
        blocks = "".join(
            f'<div class="result web-result "><h2><a class="result__a" '
            f'href="//duckduckgo.com/l/?uddg={quote(url, safe="")}&amp;rut=0">{_escape(title)}</a></h2>'
            f'<div class="result__extras__url"><span>&nbsp; {published or ""}</span></div>'
            f'<a class="result__snippet">{_escape(snippet or "")}</a></div>'
            for title, url, snippet, published in results[:10]
        )
        nothing = '<div class="result web-result result--no-result"><span class="no-results"></span></div>'
        return html_reply(f'<!doctype html><div id="links" class="results">{blocks or nothing}</div>')


def _escape(text):
    return text and html.escape(text)


API_FAKES = (FakeBrave, FakeTavily, FakeKagi, FakeExa, FakeJina)
ALL_FAKES = (FakeSearxng, *API_FAKES, FakeDuckDuckGo)
