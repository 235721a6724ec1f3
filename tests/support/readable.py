"""Search results whose pages can really be opened."""

from tests.support.http_server import LoopbackServer, html_reply
from tests.support.vendors import Page

FACT = "High tide at Brest is at 06:12."


class ReadableSite(LoopbackServer):
    """The first of its `results` holds FACT, and the second is gone."""

    @property
    def results(self):
        return [
            Page("Tides", f"{self.url}/tides", "Tide tables."),
            Page("Gone", f"{self.url}/gone", "Old tables."),
        ]

    def respond(self, request):
        return html_reply(f"<h1>Tides</h1><p>{FACT}") if request.path == "/tides" else html_reply("Gone", 404)
