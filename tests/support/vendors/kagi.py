from typing import ClassVar

from tests.support.http_server import json_reply
from tests.support.vendors.base import FakeVendor, between, is_flag, is_text_list, like, table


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
