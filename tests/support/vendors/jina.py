from typing import ClassVar

from tests.support.http_server import Reply, json_reply
from tests.support.vendors.base import FakeVendor, between, is_text_list, like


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
