"""What the fakes share: their results, and the checks of a request."""

import html
import re
from contextlib import suppress
from typing import NamedTuple

from tests.support.http_server import LoopbackServer, html_reply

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


RECENCY = one_of("day", "week", "month", "year")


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


def escape(text):
    return text and html.escape(text)
