import re
from typing import ClassVar

from tests.support.http_server import Reply, html_reply, json_reply, redirect
from tests.support.vendors.base import RECENCY, FakeVendor, like, one_of


class FakeSearxng(FakeVendor):
    """Also settable: `json_enabled`, `limiter`, `unresponsive` (pairs), `authorization` (the header)."""

    kind, method, query_field = "self_hosted", "GET", "q"
    json_enabled, limiter, unresponsive, authorization = True, False, (), None
    checks: ClassVar = {
        "q": like(".+"),
        "format": like(".*"),
        "time_range": RECENCY,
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
