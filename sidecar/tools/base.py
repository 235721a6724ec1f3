"""What a tool is: a schema for the model, a description of what a call would send, and a way to run it."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from sidecar.config.files import ConfigFiles
from sidecar.documents.ranking import Prepared, rank
from sidecar.fetch.address import anchor_of
from sidecar.fetch.service import Fetcher
from sidecar.packages.service import Packages
from sidecar.permissions.consent import Consent
from sidecar.permissions.rights import RightsCheck
from sidecar.protocol.caller import Caller
from sidecar.protocol.chat import Call
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import Outcome, Result
from sidecar.protocol.tools import OpenedPage, Tool
from sidecar.search.service import Searcher
from sidecar.sessions.store import SessionStore
from sidecar.text import clean_line
from sidecar.tools.leaks import LeakCheck
from sidecar.tools.opening import is_file
from sidecar.tools.returned import ReturnedAddresses

Arguments = Mapping[str, object]

_MAX_RECORDED_CHARS = 2048


class Services(NamedTuple):
    files: ConfigFiles
    sessions: SessionStore
    consent: Consent
    searcher: Searcher
    fetcher: Fetcher
    returned: ReturnedAddresses
    packages: Packages


class Invocation(NamedTuple):
    """One call as its tool sees it. `record` is given what is about to be sent, before that leaves."""

    caller: Caller
    arguments: Arguments
    rights: RightsCheck
    services: Services
    record: Callable[[Call], Awaitable[None]]
    leaks: LeakCheck


class SearchFindings(Struct, frozen=True, kw_only=True):
    """`pages` are the results that were read, by their place in `results`.

    `closeness` is the embedder's opinion of some of their passages, by that place and the passage's index.
    Those in `leading` are ranked already, and come first. `note` is for the model, in Sidecar's own words.
    """

    query: str
    results: list[Result]
    outcomes: list[Outcome]
    pages: Mapping[int, Prepared] = {}
    opened: Sequence[OpenedPage] = ()
    closeness: Mapping[tuple[int, int], float] = {}
    leading: Sequence[tuple[int, int]] = ()
    note: str = ""

    def ranked(self, *, only_relevant: bool = False) -> list[tuple[int, int]]:
        """The place and index of each passage that bears on the query, best first. This is slow."""
        places = sorted(self.pages)
        pages = [self.pages[place] for place in places]
        anchors = [anchor_of(self.results[place].url) for place in places]
        closeness = {(places.index(place), index): each for (place, index), each in self.closeness.items()}
        results = dict(enumerate(self.results[place] for place in places))
        folders = {
            number: "".join(each.providers[:1]) for number, each in results.items() if is_file(each.url)
        }
        spots = rank(self.query, pages, anchors, closeness, folders if only_relevant else None)
        return list(dict.fromkeys([*self.leading, *((places[number], index) for number, index in spots)]))


class PageFindings(Struct, frozen=True, kw_only=True):
    """A page, and which part of it was asked for."""

    url: str
    page: Prepared
    anchor: str = ""
    query: str | None = None
    part: int = 1


class Note(Struct, frozen=True):
    """Sidecar's own words to the model."""

    text: str


class Failure(Struct, frozen=True):
    """`heading` tells the model at a glance what did not happen. `address` is where a redirect pointed."""

    heading: str
    error: SidecarError
    caution: str = ""
    address: str | None = None


# What a call came to. The turn decides how much of it a model is given, and in what words.
Findings = SearchFindings | PageFindings | Note | Failure


@dataclass(frozen=True, kw_only=True)
class ModelTool:
    """`run` raises SidecarError for a refusal or a failure, which `failure` then words."""

    schema: Tool
    describe: Callable[[Arguments], Call]
    run: Callable[[Invocation], Awaitable[Findings]]
    failure: Callable[[SidecarError], Failure]


def text_argument(arguments: Arguments, name: str) -> str:
    """Small models send a number where they mean its digits."""
    value = arguments.get(name)
    return str(value) if isinstance(value, str | int | float) and not isinstance(value, bool) else ""


def optional_argument(arguments: Arguments, name: str, shape: Any, expected: str) -> Any:
    """Models send null or an empty string for what they mean to leave out, and digits for a number."""
    if (value := arguments.get(name)) in (None, ""):
        return None
    try:
        return msgspec.convert(value, shape, strict=False)
    except msgspec.ValidationError:
        raise SidecarError(
            "invalid_params", f"`{name}` must be {expected}.", "Correct it, or leave it out."
        ) from None


def recorded(arguments: Arguments, name: str) -> str | None:
    return clean_line(text_argument(arguments, name), _MAX_RECORDED_CHARS) or None


def schema_of(name: str, description: str, **properties: Mapping[str, object]) -> Tool:
    """The first property is the only required one."""
    schema = {"type": "object", "properties": properties, "required": list(properties)[:1]}
    return Tool(name=name, description=description, input_schema=schema)
