from typing import ClassVar

from tests.support.http_server import json_reply
from tests.support.vendors.base import RECENCY, FakeVendor, between, is_flag, is_text_list, like, one_of


class FakeTavily(FakeVendor):
    vendor = "tavily"
    checks: ClassVar = {
        "query": like(".{1,1500}"),
        "max_results": between(0, 20),
        "search_depth": one_of("basic", "fast", "ultra-fast"),
        "include_answer": one_of(False),
        "include_raw_content": one_of(False),
        "include_published_date": is_flag,
        "time_range": RECENCY,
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
