import threading
from collections import deque
from typing import ClassVar

from tests.support.http_server import json_reply
from tests.support.vendors.base import FakeVendor, escape, like, one_of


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
            {"title": escape(title), "url": url, "description": escape(snippet), "page_age": published}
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
