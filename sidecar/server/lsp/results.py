"""A result as a Markdown file that only its owner can read, and that cannot configure the editor."""

import asyncio
import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path

from sidecar.paths import make_private_folder
from sidecar.sessions.store import SessionStore
from sidecar.storage.files import storage_errors

MOST_KEPT = 50

# Editors take settings from such words: Vim from the first and last five lines, and Emacs from near the end.
_VIM_MODELINE = re.compile(r"(?<!\S)((?:vi|[vV]im|ex)[<=>]?\d*):")
_EMACS_VARIABLES = re.compile(r"(?i)(local variables):")
_MODELINES = 5
_NAMED_CHAT = re.compile(rb"`sidecar ask --session (editor-\w+) QUESTION`")


def save_result(folder: Path, kind: str, markdown: str) -> Path:
    """The oldest files make room for it. This blocks."""
    with storage_errors(folder):
        make_private_folder(folder)
        descriptor, path = tempfile.mkstemp(".md", f"{kind}-", folder)
        with os.fdopen(descriptor, "wb") as file:
            file.write(_without_settings(markdown).encode())
    with suppress(OSError):  # Another daemon may be clearing the same files.
        for old in sorted(folder.glob("*.md"), key=lambda each: each.stat().st_mtime_ns)[:-MOST_KEPT]:
            old.unlink()
    return Path(path)


def with_chat_named(markdown: str, session_id: str) -> str:
    return f"{markdown}\nTo go on with this chat: `sidecar ask --session {session_id} QUESTION`\n"


async def erase_deleted_chats(folder: Path, sessions: SessionStore) -> None:
    """Erases each file that holds a chat which is no longer stored."""
    for path, session_id in (await asyncio.to_thread(_chats_in, folder)).items():
        if not (await sessions.get(session_id)).has_messages:
            with storage_errors(path):
                path.unlink(missing_ok=True)


def _chats_in(folder: Path) -> dict[Path, str]:
    chats = {}
    for path in folder.glob("answer-*.md"):
        with suppress(OSError):
            if named := _NAMED_CHAT.findall(path.read_bytes()):
                chats[path] = named[-1].decode()
    return chats


def _without_settings(markdown: str) -> str:
    lines = _EMACS_VARIABLES.sub(r"\1 :", markdown).splitlines(keepends=True)
    return "".join(
        line if _MODELINES <= at < len(lines) - _MODELINES else _VIM_MODELINE.sub(r"\1 :", line)
        for at, line in enumerate(lines)
    )
