"""LSP's standard methods, for an editor with no plugin. Only these names are loaded before one is used."""

from lsprotocol import types

EDITOR_REQUESTS = frozenset({types.TEXT_DOCUMENT_CODE_ACTION, types.WORKSPACE_EXECUTE_COMMAND})
EDITOR_NOTIFICATIONS = frozenset(
    {
        types.TEXT_DOCUMENT_DID_OPEN,
        types.TEXT_DOCUMENT_DID_CHANGE,
        types.TEXT_DOCUMENT_DID_CLOSE,
        types.WINDOW_WORK_DONE_PROGRESS_CANCEL,
    }
)
