from typing import ClassVar

from tests.support.http_server import json_reply
from tests.support.vendors.base import FakeVendor, between, is_flag, is_text_list, like, one_of, table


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
