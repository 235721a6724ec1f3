"""What there is to ask about at one place in a document: its diagnostics, or the selection."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import unquote

from lsprotocol.types import CodeActionParams, Diagnostic, DiagnosticSeverity, Position, Range
from msgspec.structs import replace

from sidecar.packages.installed import ECOSYSTEMS
from sidecar.packages.provenance import provenance_in
from sidecar.privacy.errors import error_lines, language_of
from sidecar.privacy.guard import Guard
from sidecar.privacy.query import error_in, query_about
from sidecar.privacy.shapes import hosts_in
from sidecar.protocol.attachments import Attachment
from sidecar.protocol.caller import Workspace
from sidecar.server.lsp.documents import OpenDocument
from sidecar.server.lsp.names import called_names, imported_names, is_in_a_string, name_at, one_name
from sidecar.text import MAX_TITLE_CHARS, clean_line

_MOST_DIAGNOSTICS = 2
_MOST_NAMES = 3
_LINES_AROUND = 10
# Editors list actions whenever the cursor rests, so only this much of a text is studied for them.
_STUDIED_CHARS = 20_000
_GAP = "\n[…]\n"
# A selection in these is no source code, and may be a pasted error.
_PROSE = frozenset({"markdown", "org", "rst", "restructuredtext", "asciidoc", "fundamental", "compilation"})


class MessageToSend(NamedTuple):
    """A message for the model."""

    text: str
    attachments: tuple[Attachment, ...]
    workspace: Workspace = Workspace()

    def query(self) -> str:
        """What a chat in search mode searches for, given this message."""
        studied = [replace(each, text=_ends_of(each.text)) for each in self.attachments]
        provenance = provenance_in(self.workspace)
        return Guard.of(studied, self.text, provenance).scrubbed(query_about(self.text, studied, provenance))


class Subject(NamedTuple):
    """`query` is empty if nothing is both safe and worth searching for. `names` are those that it holds."""

    label: str
    request: MessageToSend
    query: str = ""
    names: Sequence[str] = ()

    def requests(self) -> Iterator[MessageToSend]:
        """The request, and then others for the same explanation whose queries are ever shorter."""
        yield self.request
        for count in range(len(self.names) - 1, 0, -1):
            yield self.request._replace(text=_about_names(self.names[:count]))
        if not self.names:
            # The query is written from the first diagnostic, so the start of the error is put first.
            words = self.query.removeprefix(f"{language_of(self.request.attachments[0])} ").split()
            for count in range(min(len(words) - 1, 10), 0, -1):
                headline = Attachment(kind="diagnostic", text=" ".join(words[:count]))
                yield self.request._replace(attachments=(headline, *self.request.attachments))


def name_to_look_up(document: OpenDocument, params: CodeActionParams, workspace: Workspace) -> str | None:
    """One that may be a package's: it is imported or qualified, and its language has packages here."""
    name, uri = name_at(*document.excerpt(params.range)), params.text_document.uri
    if not name or not ("." in name or name in imported_names((document.content or b"").decode())):
        return None
    ecosystems = [each.name for each in ECOSYSTEMS.values() if uri.endswith(each.suffixes)]
    return name if any(map(provenance_in(workspace).has_environment, ecosystems)) else None


def subjects_at(document: OpenDocument, params: CodeActionParams, workspace: Workspace) -> list[Subject]:
    name = clean_line(unquote(params.text_document.uri.rpartition("/")[2]), MAX_TITLE_CHARS // 2)
    language = None if document.language in _PROSE else document.language or None
    blank = Attachment(kind="selection", text="", name=name, language=language)
    gravest = sorted(params.context.diagnostics, key=lambda each: each.severity or DiagnosticSeverity.Error)
    subjects = [
        _diagnostic(document, each, blank, workspace)
        for each in gravest[:_MOST_DIAGNOSTICS]
        if each.message.strip()
    ]
    selected = document.excerpt(params.range).text.strip()
    # Helix always has one character selected, and with a diagnostic some editors send its range.
    if len(selected) > 1 and (not subjects or "\n" in selected):
        subjects.append(_selection(document, params.range, blank, workspace))
    return subjects


def _diagnostic(
    document: OpenDocument, diagnostic: Diagnostic, blank: Attachment, workspace: Workspace
) -> Subject:
    message = diagnostic.message.strip()[:_STUDIED_CHARS]
    code = "" if diagnostic.code is None else str(diagnostic.code)[:MAX_TITLE_CHARS]
    line = diagnostic.range.start.line
    attachments = (
        replace(
            blank,
            kind="diagnostic",
            text=message if code in message else f"{code} {message}",
            name=f"{blank.name}, line {line + 1}",
        ),
        *_lines(document, max(line - _LINES_AROUND, 0), line + _LINES_AROUND, blank),
    )
    return _error(f"this error: {clean_line(message, MAX_TITLE_CHARS)}", attachments, workspace)


def _selection(document: OpenDocument, span: Range, blank: Attachment, workspace: Workspace) -> Subject:
    before, text, after = document.excerpt(span)
    after = "" if text.endswith(("\r", "\n")) else after
    selection = replace(blank, text=text)
    # Only what was studied is attached, so that the chat searches for the query that the title shows.
    if error_lines(output := replace(selection, kind="text", text=_ends_of(text))):
        return _error("the selected error", (output,), workspace)
    # Whether a place is inside a string can be told only by reading from the start of the file.
    above = document.excerpt(Range(Position(0, 0), span.start)).text if blank.language else before
    if not is_in_a_string(above):
        is_in_a_comment = "\n" not in text.strip() and before.strip() in ("#", "//", "--", "*", ";", ";;")
        if is_in_a_comment and error_lines(replace(output, language=None)):
            return _error(
                "the selected error", (replace(selection, kind="diagnostic", text=text.strip()),), workspace
            )
        if name := one_name(text):
            line = replace(selection, kind="text", text=(before + text + after).strip()[:_STUDIED_CHARS])
            # The guard would take a name that stands alone for a line of code.
            stands_alone = line.text == text.strip() and not any(hosts_in(name))
            return _named([name], line, Guard.of([line], name if stands_alone else ""))
    studied = replace(selection, text=text[:_STUDIED_CHARS])
    return _named(
        called_names(above, studied.text, (document.content or b"").decode()), selection, Guard.of([studied])
    )


def _ends_of(output: str) -> str:
    """A compiler's cause is at the start, and a program's at the end."""
    if len(output) <= _STUDIED_CHARS:
        return output
    half = (_STUDIED_CHARS - len(_GAP)) // 2
    start, end = output[:half], output[-half:]
    return (start.rpartition("\n")[0] or start) + _GAP + (end.partition("\n")[2] or end)


def _error(label: str, attachments: tuple[Attachment, ...], workspace: Workspace) -> Subject:
    request = MessageToSend("Explain this error", attachments, workspace)
    first = attachments[0]
    query = request.query() if error_in([first]) else ""
    return Subject(label, request, query if query != language_of(first) else "")


def _named(names: Sequence[str], selection: Attachment, guard: Guard) -> Subject:
    safe = [name for name in names[: 4 * _MOST_NAMES] if guard.scrubbed(name) == name][:_MOST_NAMES]
    if not safe:
        return Subject("the selection", MessageToSend("Explain this", (selection,)))
    query = guard.scrubbed(" ".join(filter(None, [language_of(selection), *safe])))
    safe = [name for name in safe if name in query.split()]
    return Subject(
        "the selection", MessageToSend(_about_names(safe), (selection,)), query if safe else "", safe
    )


def _about_names(names: Sequence[str]) -> str:
    return f"Explain this use of {', '.join(names)}" if names else "Explain this"


def _lines(document: OpenDocument, first: int, last: int, blank: Attachment) -> Iterator[Attachment]:
    if (text := "\n".join(lines := document.lines(first, last))).strip():
        name = f"{blank.name}, lines {first + 1} to {first + len(lines)}"
        yield replace(blank, text=text[:_STUDIED_CHARS], name=name)
