"""LSP's lifecycle messages, as far as Sidecar reads them, and the daemon's own."""

from typing import Annotated, Any

from msgspec import Meta

from sidecar.protocol.base import Params, RequestId, Value


class InitializationOptions(Params, frozen=True, kw_only=True):
    token: Annotated[str, Meta(description="Needed on the WebSocket.")] | None = None
    trusted: Annotated[bool, Meta(description="The user trusts this workspace.")] = False
    can_ask: Annotated[bool, Meta(description="The client answers `permission/request`.")] = False
    python_environment: (
        Annotated[
            str, Meta(description="The active virtual or conda environment's folder, or empty for none.")
        ]
        | None
    ) = None


class WorkspaceFolder(Value, frozen=True):
    uri: str


class InitializeParams(Value, frozen=True, kw_only=True):
    """Any other LSP field is accepted and ignored."""

    process_id: Annotated[Any, Meta(description="`connect` and `serve --stdio` end with this process.")] = (
        None
    )
    root_uri: str | None = None
    workspace_folders: list[WorkspaceFolder] | None = None
    initialization_options: InitializationOptions | None = None
    client_info: Any = None
    capabilities: Annotated[
        Any, Meta(description="LSP's. A client that sends them is offered code actions.")
    ] = None


class SidecarCapabilities(Value, frozen=True, kw_only=True):
    protocol: int
    methods: list[str]


class Experimental(Value, frozen=True):
    sidecar: SidecarCapabilities


class TextDocumentSync(Value, frozen=True, kw_only=True):
    open_close: bool
    change: int


class CommandProvider(Value, frozen=True):
    commands: list[str]


class Capabilities(Value, frozen=True):
    """All but `experimental` are LSP's, and are told only to a client that sent `capabilities`."""

    experimental: Experimental
    position_encoding: str | None = None
    text_document_sync: TextDocumentSync | None = None
    code_action_provider: bool | None = None
    execute_command_provider: CommandProvider | None = None


class ServerInfo(Value, frozen=True, kw_only=True):
    name: str
    version: str


class InitializeResult(Value, frozen=True, kw_only=True):
    capabilities: Capabilities
    server_info: ServerInfo


class CancelParams(Value, frozen=True):
    id: RequestId


class ShowMessageParams(Value, frozen=True, kw_only=True):
    type: Annotated[int, Meta(description="LSP's message type: 2 is a warning.")]
    message: str


class DaemonStatus(Value, frozen=True, kw_only=True):
    version: str
    pid: int
    clients: int
    socket: str | None = None
    ws: str | None = None
    token_file: str | None = None
