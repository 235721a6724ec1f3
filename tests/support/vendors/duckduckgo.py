import re
from typing import ClassVar
from urllib.parse import quote

from tests.support.http_server import html_reply, redirect
from tests.support.vendors.base import FakeVendor, escape, like, one_of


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
            f'href="//duckduckgo.com/l/?uddg={quote(url, safe="")}&amp;rut=0">{escape(title)}</a></h2>'
            f'<div class="result__extras__url"><span>&nbsp; {published or ""}</span></div>'
            f'<a class="result__snippet">{escape(snippet or "")}</a></div>'
            for title, url, snippet, published in results[:10]
        )
        nothing = '<div class="result web-result result--no-result"><span class="no-results"></span></div>'
        return html_reply(f'<!doctype html><div id="links" class="results">{blocks or nothing}</div>')
