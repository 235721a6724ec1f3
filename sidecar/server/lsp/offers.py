"""The code actions for a subject: their titles, and what choosing one agrees to.

A title that shows a query stands in for the permission question. So it is short enough for a narrow menu,
and what it will do stays here: the editor is given only an id, which it cannot turn into another query.
"""

import secrets
from collections.abc import Sequence
from typing import NamedTuple

from lsprotocol.types import Command

from sidecar.protocol.errors import SidecarError
from sidecar.server.handshake import EXPLAIN_COMMAND, SEARCH_COMMAND, STOP_COMMAND
from sidecar.server.lsp.subjects import MessageToSend, Subject
from sidecar.text import shorten

# What is left of an 80-column terminal beside a menu's border and numbers.
MAX_TITLE_COLUMNS = 76
_MOST_KEPT = 32
_MOST_KEPT_CHARS = 4_000_000

_SEARCH = 'Search the web for "{}"'
_LOOK_UP = "Look up {} in installed packages"
_EXPLAIN = 'Explain, searching for "{}"'
_NO_SEARCH = " (no search)"


class Search(NamedTuple):
    query: str

    @property
    def title(self) -> str:
        return _SEARCH.format(self.query)


class LookUp(NamedTuple):
    """A search of the installed packages, which sends nothing."""

    query: str
    document: str

    @property
    def title(self) -> str:
        return _LOOK_UP.format(shorten(self.query, MAX_TITLE_COLUMNS - len(_LOOK_UP)))


class Explain(NamedTuple):
    """`shown_query` is the one that the title holds, if any."""

    title: str
    subject: str
    request: MessageToSend
    searches: bool
    shown_query: str | None = None


class Stop(NamedTuple):
    title: str = "Stop Sidecar"


Offer = Search | LookUp | Explain | Stop
_COMMANDS: dict[type, str] = {
    Search: SEARCH_COMMAND,
    LookUp: SEARCH_COMMAND,
    Explain: EXPLAIN_COMMAND,
    Stop: STOP_COMMAND,
}


def offers_for(subjects: Sequence[Subject], *, model_may_search: bool, can_ask: bool) -> list[Offer]:
    offers: list[Offer] = [
        Search(query) for subject in subjects if (query := _start_that_fits(subject.query))
    ]
    offers += [_explain(subject, model_may_search, can_ask) for subject in subjects]
    by_title: dict[str, Offer] = {}
    for offer in offers:
        by_title.setdefault(offer.title, offer)  # Eglot finds the chosen action by its title.
    return list(by_title.values())


def _explain(subject: Subject, may_search: bool, can_ask: bool) -> Explain:
    about = subject.query or subject.request.attachments[0].name or subject.label
    if subject.query and may_search:
        if can_ask:
            return Explain(
                shorten(f"Explain {subject.label}", MAX_TITLE_COLUMNS), about, subject.request, True
            )
        for request in subject.requests():
            if (query := request.query()) and _fits(title := _EXPLAIN.format(query)):
                return Explain(title, about, request, True, query)
    title = shorten(f"Explain {subject.label}", MAX_TITLE_COLUMNS - len(_NO_SEARCH)) + _NO_SEARCH
    return Explain(title, about, subject.request, False)


def _start_that_fits(query: str) -> str:
    """Empty if only the first of several words would be left, since that is the language."""
    words = query.split()
    for count in range(len(words), min(len(words) - 1, 1), -1):
        if _fits(_SEARCH.format(start := " ".join(words[:count]))):
            return start
    return ""


def _fits(title: str) -> bool:
    """Any character outside ASCII may take two columns."""
    return sum(1 if char.isascii() else 2 for char in title) <= MAX_TITLE_COLUMNS


class Offered:
    """The latest offers that one editor was shown."""

    def __init__(self) -> None:
        self._offers: dict[str, Offer] = {}

    def command_for(self, offer: Offer) -> Command:
        # An offer that is listed again keeps its id, so that a resting cursor pushes out no other.
        offer_id = next((key for key, kept in self._offers.items() if kept == offer), secrets.token_hex(8))
        self._offers[offer_id] = self._offers.pop(offer_id, offer)
        while len(self._offers) > _MOST_KEPT or sum(map(_size, self._offers.values())) > _MOST_KEPT_CHARS:
            del self._offers[next(iter(self._offers))]
        return Command(offer.title, _COMMANDS[type(offer)], arguments=[offer_id])

    def chosen(self, command: str, arguments: Sequence[object] | None) -> Offer:
        match arguments:
            case [str(offer_id)] if offer := self._offers.get(offer_id):
                if _COMMANDS[type(offer)] == command:
                    return offer
        raise SidecarError(
            "invalid_params",
            "That action was not offered, or is out of date.",
            "List the code actions again.",
        )


def _size(offer: Offer) -> int:
    return sum(len(each.text) for each in offer.request.attachments) if isinstance(offer, Explain) else 0
