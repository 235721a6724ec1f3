"""The two sides of `initialize`."""

import os
from pathlib import Path
from urllib.parse import unquote, urlsplit

from lsprotocol.types import MessageType

from sidecar import __version__
from sidecar.protocol import methods
from sidecar.protocol.base import PROTOCOL_VERSION, Notice
from sidecar.protocol.caller import Workspace
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.lifecycle import (
    Capabilities,
    Experimental,
    InitializeParams,
    InitializeResult,
    ServerInfo,
    ShowMessageParams,
    SidecarCapabilities,
)

WELCOME = InitializeResult(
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


def workspace_of(params: InitializeParams) -> Workspace:
    """Roots that are not on this machine's disk have no project file to read."""
    uris = [folder.uri for folder in params.workspace_folders or ()] + [params.root_uri or ""]
    roots = dict.fromkeys(_path_of(uri) for uri in uris if uri.lower().startswith("file:"))
    options = params.initialization_options
    return Workspace(tuple(roots), trusted=bool(options and options.trusted))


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
