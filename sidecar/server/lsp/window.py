"""Messages, questions, results and progress in an editor, with fallbacks for missing capabilities."""

from pathlib import Path
from typing import TypeVar

import anyio
from lsprotocol import converters, types

from sidecar.protocol.errors import SidecarError
from sidecar.protocol.permissions import Choice, Question
from sidecar.server.endpoint import Endpoint
from sidecar.server.envelope import FAILED
from sidecar.server.handshake import EditorAbilities
from sidecar.text import clean_line

_TOKEN_SECONDS = 1
_OPENING_SECONDS = 10
_CHOICES: dict[Choice, str] = {
    "once": "Allow once",
    "session": "Allow in this chat",
    "always": "Always allow",
    "deny": "Don't allow",
    "never": "Never allow",
}

T = TypeVar("T")

_CONVERTER = converters.get_converter()


class Window:
    def __init__(self, endpoint: Endpoint, abilities: EditorAbilities) -> None:
        self.abilities = abilities
        self._endpoint = endpoint

    def say(self, text: str, kind: types.MessageType = types.MessageType.Info) -> None:
        message = types.ShowMessageParams(kind, f"Sidecar: {clean_line(text)}")
        self._endpoint.tell(types.WINDOW_SHOW_MESSAGE, to_json(message))

    def complain(self, error: SidecarError) -> None:
        """An editor has no control for any other remedy, so its user is given the terminal's command."""
        may_ask = self.abilities.shows_questions and error.remedy and error.remedy.kind == "grant_permission"
        fix = "Choose the action again to be asked again." if may_ask else error.fix
        self.say(f"{error.message} {fix or ''}", types.MessageType.Error)

    async def ask(self, question: Question) -> Choice | None:
        params = types.ShowMessageRequestParams(
            types.MessageType.Warning if question.warning else types.MessageType.Info,
            f"Sidecar: {clean_line(_wording(question))}",
            [types.MessageActionItem(_CHOICES[choice]) for choice in question.choices],
        )
        reply = await self._endpoint.ask(types.WINDOW_SHOW_MESSAGE_REQUEST, to_json(params))
        title = reply.get("title") if isinstance(reply, dict) else None
        return next((choice for choice in question.choices if _CHOICES[choice] == title), None)

    async def open(self, path: Path) -> None:
        reply = None
        if self.abilities.shows_documents:
            params = types.ShowDocumentParams(path.as_uri(), take_focus=True)
            with anyio.move_on_after(_OPENING_SECONDS):
                reply = await self._endpoint.ask(types.WINDOW_SHOW_DOCUMENT, to_json(params))
        if not (isinstance(reply, dict) and reply.get("success") is True):
            self.say(f"The result is in {path}")

    async def accepts_token(self, token: str) -> bool:
        if self.abilities.shows_progress:
            params = to_json(types.WorkDoneProgressCreateParams(token))
            with anyio.move_on_after(_TOKEN_SECONDS):
                return await self._endpoint.ask(types.WINDOW_WORK_DONE_PROGRESS_CREATE, params) is not FAILED
        return False

    def send_progress(self, token: types.ProgressToken, value: object) -> None:
        self._endpoint.tell(types.PROGRESS, to_json(types.ProgressParams(token, to_json(value))))


class Progress:
    """One job's `$/progress`. Nothing is sent until it has begun."""

    def __init__(self, window: Window) -> None:
        self.token: types.ProgressToken | None = None
        self._window = window
        self._message = ""

    def begin(self, token: types.ProgressToken, message: str) -> None:
        self.token, self._message = token, message
        self._send(types.WorkDoneProgressBegin("Sidecar", cancellable=True, message=message))

    def report(self, message: str) -> None:
        if message != self._message:
            self._message = message
            self._send(types.WorkDoneProgressReport(message=clean_line(message)))

    def end(self, message: str) -> None:
        self._send(types.WorkDoneProgressEnd(message=message))

    def _send(self, value: object) -> None:
        if self.token is not None:
            self._window.send_progress(self.token, value)


def _wording(question: Question) -> str:
    """A model's words come last, so that they cannot pass for Sidecar's."""
    warning, origins = question.warning or "", ", ".join(question.origins) or "your folder"
    if question.urls:
        urls = " ".join(question.urls)
        return f"{warning} Allow reading these results? A remembered choice covers all sites. {urls}"
    if question.url:
        return f"{warning} Allow reading a page at {origins}? {question.url}"
    return f'{warning} Allow a search at {origins}? "{question.query}"'


def from_json(value: object, shape: type[T]) -> T:
    try:
        return _CONVERTER.structure(value, shape)
    except Exception:  # lsprotocol's hooks raise whatever the bad value leads to.
        raise SidecarError(
            "invalid_params", f"Bad params: they are not LSP's `{shape.__name__}`.", "Follow LSP 3.17."
        ) from None


def to_json(value: object) -> object:
    return _CONVERTER.unstructure(value)
