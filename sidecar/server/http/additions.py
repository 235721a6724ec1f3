"""What chat apps add to a user's words: their own instructions, the user's documents, and chores."""

import re
from collections import defaultdict
from typing import NamedTuple

from sidecar.protocol.attachments import MAX_ATTACHMENTS, Attachment

# Open WebUI's instructions come first in a message: before a document, or before the chat to be titled.
_TASK = re.compile(r"### Task:\n.*?\n(?=<\w+>)", re.DOTALL)
# Continue opens its request in these words, whether it asks for a title or for a summary to serve as one.
_ASKS_FOR_A_TITLE = re.compile(
    r"Given the following\.\.\. |[^\n]{0,200}\btitle for (?:the|this) (?:chat|conversation)\b[^\n]*+\n"
)
_CONTEXT_START, _CONTEXT_END = re.compile(r"<context>\s*+(?=<source id=)"), "</context>"
_SOURCE = re.compile(r'^<source id="(\d{1,6})"(?: name="([^"\n]{0,500})")?[^>\n]{0,2000}>', re.MULTILINE)
# It names the files for the app's own tools, which no model is offered here.
_FILE_LIST = re.compile(r"<attached_files>\n(?:<file [^\n]{0,2000}/>\n)++</attached_files>\s*")


class Unwrapped(NamedTuple):
    text: str
    instructions: str = ""
    documents: tuple[Attachment, ...] = ()


def is_a_chore(text: str) -> bool:
    """A request for a title, tags or the like. It quotes the chat, and a program reads the reply."""
    if not text.startswith("### Task:\n"):
        return bool(_ASKS_FOR_A_TITLE.match(text))
    task = _TASK.match(text)
    return not (task and text.startswith("<context>", task.end()))


def unwrapped(text: str) -> Unwrapped:
    """The documents are in the order of the app's own numbers, by which it will draw their citations."""
    start, end = _CONTEXT_START.search(text), text.rfind(_CONTEXT_END)
    if start and end > start.end() and not is_a_chore(text):
        typed = without_file_list(text[end + len(_CONTEXT_END) :]).strip()
        return Unwrapped(typed, text[: start.start()].strip(), _documents(text[start.end() : end]))
    task = _TASK.match(text)
    return Unwrapped(without_file_list(text[task.end() if task else 0 :]), task[0].strip() if task else "")


def without_file_list(text: str) -> str:
    return _FILE_LIST.sub("", text, count=1)


def _documents(context: str) -> tuple[Attachment, ...]:
    """The app sends each piece that it retrieved with the number of its document."""
    pieces: defaultdict[tuple[str, str | None], list[str]] = defaultdict(list)
    before, *found = _SOURCE.split(context)
    for number, name, piece in zip(found[::3], found[1::3], found[2::3], strict=True):
        pieces[number, name].append(piece.strip().removesuffix("</source>"))
    if before or len(pieces) > MAX_ATTACHMENTS:
        return (Attachment(kind="text", text=context),)
    return tuple(
        Attachment(kind="text", text="\n\n".join(texts), name=name) for (_, name), texts in pieces.items()
    )
