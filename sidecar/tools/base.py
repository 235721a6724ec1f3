"""What a tool is: a schema for the model, a description of what a call would send, and a way to run it."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from msgspec import Struct

from sidecar.config.files import ConfigFiles
from sidecar.fetch.service import Fetcher
from sidecar.permissions.consent import Consent
from sidecar.protocol.caller import Caller
from sidecar.protocol.chat import Call
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import Outcome, Result
from sidecar.protocol.tools import Tool
from sidecar.search.service import Searcher
from sidecar.sessions.store import SessionStore
from sidecar.text import clean_line
from sidecar.tools.rights import RightsCheck

Arguments = Mapping[str, object]

_MAX_RECORDED_CHARS = 2048


class Services(NamedTuple):
    files: ConfigFiles
    sessions: SessionStore
    consent: Consent
    searcher: Searcher
    fetcher: Fetcher


class Invocation(NamedTuple):
    """One call as its tool sees it. `record` puts what is about to be sent in the turn's receipt."""

    caller: Caller
    arguments: Arguments
    rights: RightsCheck
    services: Services
    record: Callable[[Call], Awaitable[None]]


class SearchFindings(Struct, frozen=True):
    results: list[Result]
    outcomes: list[Outcome]


class PageFindings(Struct, frozen=True):
    url: str
    title: str
    text: str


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


def recorded(arguments: Arguments, name: str) -> str | None:
    return clean_line(text_argument(arguments, name), _MAX_RECORDED_CHARS) or None


def schema_of(name: str, description: str, **properties: Mapping[str, object]) -> Tool:
    """The first property is the only required one."""
    schema = {"type": "object", "properties": properties, "required": list(properties)[:1]}
    return Tool(name=name, description=description, input_schema=schema)
