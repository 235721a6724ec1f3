"""Following an editor's documents."""

import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lsprotocol import types

from sidecar.server.lsp import documents
from tests.support.lsp import URI, diagnostic, span

UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
TEXT = st.text("a é日😀\r\n\f\u2028", max_size=12)


def width(text, encoding):
    codec, size = UNITS[encoding]
    return len(text.encode(codec)) // size


@pytest.mark.parametrize(
    ("offered", "agreed"),
    [(None, "utf-16"), (["utf-8", "utf-16"], "utf-8"), (["ebcdic", {}, "utf-32"], "utf-32")],
)
async def test_changes_and_selections_are_read_in_the_agreed_encoding(start_editor, offered, agreed):
    editor = await start_editor(encodings=offered)
    assert editor.server["positionEncoding"] == agreed
    start = width("é😀 = ", agreed)
    editor.open("\f\u2028\r\né😀 = json.loads(a)\r")
    editor.change(
        {"range": span(1, start + 5, 1, start + 10), "text": "dumps"},
        {"range": span(0, 0, 0, 0), "text": "\n"},
    )
    assert (await editor.titles(span(2, start, 2, start + 10)))[0] == 'Search the web for "python json.dumps"'

    editor.change({"text": "x = os.fork()"})
    assert (await editor.titles(span(0, 4, 0, 11)))[0] == 'Search the web for "python os.fork"'
    editor.wire.notify("textDocument/didClose", textDocument={"uri": URI})
    assert await editor.titles(span(0, 4, 0, 11)) == []


@given(TEXT, st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20), TEXT)), st.sampled_from(list(UNITS)))
def test_any_edits_leave_the_text_that_the_editor_has(text, edits, encoding):
    def place(index):
        index -= index > 0 and text[index - 1 : index + 1] == "\r\n"
        lines = re.split(r"\r\n|\r|\n", text[:index])
        return index, types.Position(len(lines) - 1, width(lines[-1], encoding))

    document, changes = documents.OpenDocument("", text.encode(), types.PositionEncodingKind(encoding)), []
    for *ends, new in edits:
        (start, first), (end, last) = map(place, sorted(ends))
        changes.append(types.TextDocumentContentChangePartial(types.Range(first, last), new))
        text = text[:start] + new + text[end:]
    assert document.changed(changes).content.decode() == text


async def test_text_past_the_limits_is_dropped_and_its_diagnostics_still_get_actions(
    start_editor, monkeypatch
):
    monkeypatch.setattr(documents, "MAX_DOCUMENT_BYTES", 20)
    monkeypatch.setattr(documents, "MAX_KEPT_BYTES", 30)
    editor = await start_editor()
    for name in "abc":
        editor.open("x = os.fork()", uri=name)
    editor.open("x = os.fork()" * 2, uri="d")
    assert [bool(await editor.titles(span(0, 4, 0, 11), uri=name)) for name in "abcd"] == [
        False,
        True,
        True,
        False,
    ]
    assert (await editor.titles(None, diagnostic("bad indent"), uri="d"))[0].endswith('"python bad indent"')
    editor.change({"text": "x = os.fork()"}, uri="d")
    assert await editor.titles(span(0, 4, 0, 11), uri="d")


async def test_a_document_too_large_for_a_message_leaves_the_editor_connected(start_editor):
    editor, huge = await start_editor(), 'x = os.fork()  # "uri": "é"\n' * 200_000
    editor.open("x = os.fork()", uri="small")
    editor.open("x = os.fork()", uri="grown")
    editor.change({"text": huge}, uri="grown")
    # Neovim writes fields in any order.
    item = {"text": huge, "uri": "é", "version": 1, "languageId": "python"}
    editor.wire.write({"params": {"textDocument": item}, "method": "textDocument/didOpen", "jsonrpc": "2.0"})
    for uri in ("grown", "é"):
        assert await editor.titles(span(0, 4, 0, 11), uri=uri) == []
        assert (await editor.titles(None, diagnostic("bad indent"), uri=uri))[0].endswith(
            '"python bad indent"'
        )
    assert await editor.titles(span(0, 4, 0, 11), uri="small")


async def test_a_change_that_cannot_be_read_leaves_no_stale_text_and_bad_params_are_refused(start_editor):
    editor = await start_editor()
    editor.open("x = os.fork()")
    editor.wire.notify("textDocument/didOpen", textDocument=7)
    editor.change({"range": span(0, -1, 0, 0), "text": "y"})
    assert await editor.titles(span(0, 4, 0, 11)) == []
    assert (await editor.wire.fails("textDocument/codeAction", range=[])).reason == "invalid_params"


async def test_a_client_that_sends_no_capabilities_is_asked_for_no_documents(daemon):
    assert list((await (await daemon.dial()).call("initialize"))["capabilities"]) == ["experimental"]
    odd = await (await daemon.dial()).call("initialize", capabilities={"general": 1, "window": []})
    assert odd["capabilities"]["textDocumentSync"] == {"openClose": True, "change": 2}


def test_the_daemon_starts_without_loading_any_of_this():
    code = "import sys, sidecar.server.run; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "sidecar.server.connection" in loaded
    assert [name for name in loaded if name.startswith(("sidecar.server.lsp.", "sidecar.export"))] == []
