"""The method table. The server, the client, the schema and the reference page all read it."""

from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from sidecar.protocol import (
    chat,
    docs,
    lifecycle,
    markdown,
    models,
    page,
    permissions,
    providers,
    search,
    sessions,
    tokens,
    tools,
)
from sidecar.protocol.base import Empty, Value

P = TypeVar("P", bound=Value)
R = TypeVar("R", bound=Value | None)
Sender = Literal["client", "daemon"]

REQUESTS: dict[str, "Request[Any, Any]"] = {}
NOTIFICATIONS: dict[str, "Notification[Any]"] = {}


@dataclass(frozen=True)
class Request(Generic[P, R]):
    name: str
    params: type[P]
    result: type[R]
    summary: str
    sender: Sender = "client"

    def __post_init__(self) -> None:
        REQUESTS[self.name] = self


@dataclass(frozen=True)
class Notification(Generic[P]):
    name: str
    params: type[P]
    summary: str
    sender: Sender = "client"

    def __post_init__(self) -> None:
        NOTIFICATIONS[self.name] = self


# fmt: off
INITIALIZE = Request("initialize", lifecycle.InitializeParams, lifecycle.InitializeResult,
    "The first request on a connection.")
SHUTDOWN = Request("shutdown", Empty, type(None),
    "Refuses any further request on this connection.")
INITIALIZED = Notification("initialized", Empty,
    "Sent by LSP clients after `initialize`. Optional.")
EXIT = Notification("exit", Empty,
    "Closes this connection.")
CANCEL_REQUEST = Notification("$/cancelRequest", lifecycle.CancelParams,
    "Cancels a request. The daemon sends it too, to withdraw a question.")
SHOW_MESSAGE = Notification("window/showMessage", lifecycle.ShowMessageParams,
    "A warning about the config files, after `initialize`.", "daemon")

DAEMON_STATUS = Request("daemon/status", Empty, lifecycle.DaemonStatus,
    "Describes the process that serves this connection.")
DAEMON_STOP = Request("daemon/stop", Empty, Empty,
    "Stops the process, for all its clients.")
PAGE_OPEN = Request("page/open", page.OpenPageParams, page.PageAddress,
    "Starts the HTTP server if needed, and returns a single-use URL of the web page.")
PAGE_PASS = Request("page/pass", Empty, page.PagePass,
    "Returns a token with which a browser can reconnect after a reload or a restart.")
TOKEN_CREATE = Request("token/create", tokens.TokenParams, tokens.NewToken,
    "Makes a token for the HTTP APIs. Only its digest is stored.")
TOKEN_LIST = Request("token/list", Empty, tokens.TokenList,
    "Lists the tokens by name.")
TOKEN_REVOKE = Request("token/revoke", tokens.TokenParams, tokens.TokenList,
    "Revokes a token, and cancels the requests that are using it.")

SEARCH_QUERY = Request("search/query", search.SearchParams, search.SearchResult,
    "A person's own search. No permission prompt is shown, but deny rules still apply.")
DOCS_SEARCH = Request("docs/search", docs.DocsParams, docs.DocsResult,
    "A person's own search of the packages that the workspace has installed. It needs no config.")
DOCS_CONFIGURE = Request("docs/configure", docs.DocsSettings, docs.DocsSettings,
    "Saves what the tool `search_docs` searches. With nothing, models are not offered it.")
URL_READ = Request("url/read", tools.ReadParams, tools.ReadResult,
    "Reads a page for a person. No permission prompt is shown, but deny rules still apply.")
SEARCH_CONFIGURE = Request("search/configure", providers.ConfigureSearchParams, providers.ProviderList,
    "Saves the default provider, the strategy, the order, or whether results are read.")
PROVIDER_LIST = Request("provider/list", Empty, providers.ProviderList,
    "Lists the user's providers, and whether each can be used.")
PROVIDER_SAVE = Request("provider/save", providers.SaveProviderParams, providers.ProviderList,
    "Adds or changes a provider. Answered once it is on disk; a failure changes nothing.")
PROVIDER_REMOVE = Request("provider/remove", providers.NameParams, providers.ProviderList,
    "Removes a provider and erases its key.")
PROVIDER_TEST = Request("provider/test", providers.ProbeParams, providers.ProbeResult,
    "Tests a provider with one uncached search.")
KEY_SET = Request("key/set", providers.SetKeyParams, Empty,
    "Stores a key, without testing it.")
KEY_DELETE = Request("key/delete", providers.NameParams, Empty,
    "Erases a stored key.")
KEY_STATUS = Request("key/status", Empty, providers.KeyStoreStatus,
    "Says where keys are stored, and whether that store answers.")
KEY_CONFIGURE = Request("key/configure", providers.ConfigureKeysParams, providers.KeyStoreStatus,
    "Chooses the keyring or the file store. Stored keys are moved only with `move`.")
CONFIG_GET = Request("config/get", Empty, providers.ConfigInfo,
    "What a settings screen needs to offer its choices.")
CONFIG_DID_CHANGE = Notification("config/didChange", Empty,
    "A config file, key, grant or model changed. Reload what you show.", "daemon")

SESSION_GET = Request("session/get", sessions.GetSessionParams, sessions.Session,
    "Reads a session. An unknown id gives the defaults, and stores nothing.")
SESSION_UPDATE = Request("session/update", sessions.UpdateSessionParams, sessions.Session,
    "Sets or unsets settings, or the title. Answered once it is on disk.")
SESSION_DELETE = Request("session/delete", sessions.SessionParams, sessions.Session,
    "Erases a session's settings, messages and grants, and ends its running turn.")
SESSION_LIST = Request("session/list", sessions.ListSessionsParams, sessions.SessionList,
    "One page of the stored sessions.")
SESSION_HISTORY = Request("session/history", chat.HistoryParams, chat.History,
    "One page of a session's messages.")
SESSION_EXPORT = Request("session/export", chat.HistoryParams, chat.Export,
    "One page of a session as Markdown, with its attachments and sources.")
SESSION_RELEASE = Notification("session/release", sessions.SessionParams,
    "Stops `session/didChange` for a session.")
SESSION_DID_CHANGE = Notification("session/didChange", sessions.Session,
    "Sent to every connection that has read or written the session.", "daemon")

TOOLS_LIST = Request("tools/list", sessions.SessionParams, tools.ToolList,
    "The tools that a session's model may use now.")
TOOLS_CALL = Request("tools/call", tools.CallToolParams, tools.ToolResult,
    "Runs a tool for a model. A refusal or a provider's failure is a result with `isError`, not an error.")
PERMISSION_REQUEST = Request("permission/request", permissions.Question, permissions.Answer,
    "Asks the user, through the client that made the call.", "daemon")
PERMISSION_LIST = Request("permission/list", Empty, permissions.PermissionList,
    "The stored grants, and the rules that apply to this connection.")
PERMISSION_SET = Request("permission/set", permissions.SetPermissionParams, permissions.PermissionList,
    "Grants, denies or forgets an origin.")
WORKSPACE_TRUST = Request("workspace/trust", permissions.TrustParams, permissions.PermissionList,
    "Trusts or stops trusting a workspace. Its `allow` rules apply only while it is trusted.")

TURN_BEGIN = Request("turn/begin", chat.SendParams, chat.TurnStart,
    "For a host with its own model: stores the user's message, and fixes the turn's settings and tools.")
TURN_END = Request("turn/end", chat.EndTurnParams, chat.Message,
    "Checks and stores the answer of a host's model, with its receipt.")
CHAT_SEND = Request("chat/send", chat.SendParams, chat.Message,
    "Runs a whole turn with Sidecar's model.")
CHAT_RETRY = Request("chat/retry", chat.RetryParams, chat.Message,
    "Runs the last message again, uncached and with the current settings. A whole answer replaces the old.")
CHAT_STOP = Request("chat/stop", sessions.SessionParams, sessions.Session,
    "Interrupts the session's turn, if one is running, whichever client began it.")
CHAT_EVENT = Notification("chat/event", chat.ChatEvent,
    "The progress of a `chat/send` or `chat/retry`, and `reading` also for a `tools/call`.", "daemon")
MARKDOWN_RENDER = Request("markdown/render", markdown.RenderParams, markdown.Rendering,
    "Parses Markdown as the citation check does, with highlighted code and maths as MathML.")
MODEL_LIST = Request("model/list", Empty, models.ModelList,
    "Lists the user's models.")
MODEL_STATUS = Request("model/status", models.ModelParams, models.ModelStatus,
    "Describes one model, and says whether it is loaded.")
MODEL_SAVE = Request("model/save", models.SaveModelParams, models.ModelStatus,
    "Adds or changes a model.")
MODEL_REMOVE = Request("model/remove", models.ModelParams, models.ModelList,
    "Removes a model and erases its key. A model's file stays on the disk.")
MODEL_CONFIGURE = Request("model/configure", models.ConfigureModelsParams, models.ModelList,
    "Chooses the default model.")
MODEL_TEST = Request("model/test", models.ModelProbeParams, models.ModelProbeResult,
    "Tests that a model can write text, call a tool and read its result.")
EMBEDDER_PULL = Request("embedder/pull", Empty, models.PulledEmbedder,
    "Downloads the suggested embedding model from Hugging Face, for `embedder/save`.")
EMBEDDER_SAVE = Request("embedder/save", models.SaveEmbedderParams, models.EmbedderStatus,
    "Sets the embedding model that ranks passages by meaning, and tries it.")
EMBEDDER_STATUS = Request("embedder/status", Empty, models.EmbedderStatus,
    "Describes the embedder, without running it.")
EMBEDDER_REMOVE = Request("embedder/remove", Empty, models.EmbedderStatus,
    "Goes back to ranking by words alone. The model's files stay on the disk.")
CHECKER_SAVE = Request("checker/save", models.SaveCheckerParams, models.CheckerStatus,
    "Sets the inference model that checks citations, and tries it.")
CHECKER_STATUS = Request("checker/status", Empty, models.CheckerStatus,
    "Says which inference model is set, and whether its files and libraries are there. It is not run.")
CHECKER_REMOVE = Request("checker/remove", Empty, models.CheckerStatus,
    "Stops using the inference model. The model's files stay on the disk.")
# fmt: on
