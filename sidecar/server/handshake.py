"""The two sides of `initialize`."""

import os
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from lsprotocol.types import MessageType, PositionEncodingKind, TextDocumentSyncKind
from msgspec.structs import replace

from sidecar import __version__
from sidecar.paths import active_environment
from sidecar.protocol import methods
from sidecar.protocol.base import PROTOCOL_VERSION, Notice
from sidecar.protocol.caller import Workspace
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.lifecycle import (
    Capabilities,
    CommandProvider,
    Experimental,
    InitializationOptions,
    InitializeParams,
    InitializeResult,
    ServerInfo,
    ShowMessageParams,
    SidecarCapabilities,
    TextDocumentSync,
)

SEARCH_COMMAND, EXPLAIN_COMMAND, STOP_COMMAND = "sidecar.runSearch", "sidecar.runExplain", "sidecar.runStop"

_WELCOME = InitializeResult(
    capabilities=Capabilities(
        Experimental(
            SidecarCapabilities(
                protocol=PROTOCOL_VERSION,
                methods=[name for name, request in methods.REQUESTS.items() if request.sender == "client"],
            )
        )
    ),
    server_info=ServerInfo(name="sidecar", version=__version__),
)


class EditorAbilities(NamedTuple):
    """The few of LSP's client capabilities that Sidecar uses."""

    encoding: PositionEncodingKind = PositionEncodingKind.Utf16
    takes_code_actions: bool = False
    shows_progress: bool = False
    shows_questions: bool = False
    shows_documents: bool = False


def abilities_of(params: InitializeParams) -> EditorAbilities:
    """A capability of the wrong shape counts as absent, since no editor should be turned away for it."""

    def declared(*path: str) -> object:
        value = params.capabilities
        for name in path:
            value = value.get(name) if isinstance(value, dict) else None
        return value

    # Helix opens documents, but does not say so.
    is_helix = isinstance(params.client_info, dict) and params.client_info.get("name") == "helix"
    offered = declared("general", "positionEncodings")
    known = (
        [each for each in offered if each in list(PositionEncodingKind)] if isinstance(offered, list) else []
    )
    return EditorAbilities(
        encoding=PositionEncodingKind(known[0]) if known else PositionEncodingKind.Utf16,
        takes_code_actions=bool(declared("textDocument", "codeAction", "codeActionLiteralSupport")),
        shows_progress=declared("window", "workDoneProgress") is True,
        shows_questions=isinstance(declared("window", "showMessage"), dict | list),  # Lua's `{}` is `[]`.
        shows_documents=is_helix or declared("window", "showDocument", "support") is True,
    )


def welcome(params: InitializeParams) -> InitializeResult:
    """Sidecar's own clients send no capabilities, and so are not asked for their documents."""
    if params.capabilities is None:
        return _WELCOME
    capabilities = replace(
        _WELCOME.capabilities,
        position_encoding=abilities_of(params).encoding.value,
        text_document_sync=TextDocumentSync(open_close=True, change=TextDocumentSyncKind.Incremental.value),
        code_action_provider=True,
        execute_command_provider=CommandProvider([SEARCH_COMMAND, EXPLAIN_COMMAND, STOP_COMMAND]),
    )
    return replace(_WELCOME, capabilities=capabilities)


def workspace_of(params: InitializeParams) -> Workspace:
    """Roots that are not on this machine's disk have no project file to read."""
    uris = [folder.uri for folder in params.workspace_folders or ()] + [params.root_uri or ""]
    roots = dict.fromkeys(_path_of(uri) for uri in uris if uri.lower().startswith("file:"))
    options = params.initialization_options or InitializationOptions()
    active = active_environment() if options.python_environment is None else options.python_environment
    is_a_path = active.isprintable() and Path(active).is_absolute()
    return Workspace(tuple(roots), options.trusted, Path(active) if is_a_path else None)


def as_message(warning: Notice) -> ShowMessageParams:
    return ShowMessageParams(
        type=MessageType.Warning.value, message=f"{warning.message} {warning.fix or ''}".strip()
    )


def _path_of(uri: str) -> Path:
    try:
        path = unquote(urlsplit(uri).path, errors="surrogateescape")
    except ValueError:
        path = ""
    root = Path(path.removeprefix("/") if os.name == "nt" else path)
    if "\0" in path or not root.is_absolute():
        raise SidecarError(
            "invalid_params", "A workspace's URI is not an absolute path.", "Use file:///path."
        )
    return root
