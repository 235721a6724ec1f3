"""What is fuzzed. Each target takes bytes, and raises only if Sidecar broke a promise."""

import json
import re
import sqlite3
import tempfile
import unicodedata
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import msgspec
from lsprotocol import types as lsp
from selectolax.lexbor import LexborHTMLParser

from sidecar.checking.markers import rewritten
from sidecar.checking.review import WrittenAnswer, claims_of, review
from sidecar.config.editor import Edit
from sidecar.config.files import ConfigFiles
from sidecar.config.provider import Provider
from sidecar.config.validate import parse_org_file, parse_project_file, parse_user_file
from sidecar.documents.draft import DocumentDraft
from sidecar.documents.html import add_fragment
from sidecar.documents.ranking import Prepared, prepare
from sidecar.documents.words import terms_of
from sidecar.net.message import HttpReply
from sidecar.privacy.asked import split_pasted
from sidecar.privacy.guard import Guard
from sidecar.privacy.query import query_about
from sidecar.protocol import methods
from sidecar.protocol.caller import Workspace
from sidecar.protocol.chat import Source
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.framing import FrameReader, frame
from sidecar.protocol.search import Filters
from sidecar.providers.base import Account, Query
from sidecar.rendering.tree import render
from sidecar.search.cleaning import clean_hits
from sidecar.search.folder.ranking import expression_of
from sidecar.server.envelope import IncomingCall, Malformed, read_message, read_params
from sidecar.server.lsp.documents import OpenDocument
from sidecar.server.lsp.offers import MAX_TITLE_COLUMNS, offers_for
from sidecar.server.lsp.subjects import subjects_at
from sidecar.text import clean_line, clean_text
from tests.support.providers import BY_NAME
from tests.support.vendors import KEY

_DIRECTION_CHANGES = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def assert_inert(text, allowed=""):
    """Judged by Unicode's own tables, so that it shares no list with the cleaner."""
    for char in set(text) - set(allowed):
        assert unicodedata.category(char) not in ("Cc", "Cs", "Zl", "Zp"), ascii(char)
        assert unicodedata.bidirectional(char) not in _DIRECTION_CHANGES, ascii(char)
        assert not "\U000e0000" <= char <= "\U000e007f", ascii(char)


def assert_sendable(error):
    assert error.message
    msgspec.json.encode(error.to_wire())


def _frames(data, step):
    reader, bodies = FrameReader(max_bytes=512, max_skipped_bytes=2**16), []
    try:
        for start in range(0, len(data), step):
            reader.feed(data[start : start + step])
            while (body := reader.take()) is not None:
                bodies.append(body)
    except SidecarError as error:
        bodies.append((error.reason, getattr(error, "ends", None)))
    return bodies


def framing(data):
    """How the bytes are split changes nothing, and any body survives a frame."""
    assert _frames(data, len(data) % 7 + len(data) // 100 + 1) == _frames(data, len(data) + 1)
    assert _frames(frame(data[:512]) * 2, 100) == [data[:512]] * 2


def envelope(data):
    match read_message(data):
        case Malformed(request_id, error):
            json.dumps(request_id)
            assert_sendable(error)
        case IncomingCall(_, name, raw) if method := methods.REQUESTS.get(name) or methods.NOTIFICATIONS.get(
            name
        ):
            try:
                msgspec.json.encode(read_params(raw, method.params))
            except SidecarError as error:
                assert error.reason == "invalid_params"
                assert_sendable(error)


def config(data):
    for parse in (parse_user_file, parse_org_file, parse_project_file):
        try:
            parse(Path("/fuzz/config.toml"), data)
        except SidecarError as error:
            assert error.reason == "invalid_config"
            assert "/fuzz/config.toml" in error.message
            assert_sendable(error)


@cache
def _scratch_folder():
    return tempfile.TemporaryDirectory()


def config_edit(data):
    """Any valid file can gain and lose a provider, and nothing else in it changes."""
    path = Path(_scratch_folder().name, "config.toml")
    try:
        before = parse_user_file(path, data)
    except SidecarError:
        return
    path.write_bytes(data or b"\n")  # A file that has just been emptied is taken for one that is being saved.
    edit = Edit(ConfigFiles(path))
    edit.update("providers", "added-by-fuzz", values={"kind": "folder", "path": "/docs"})
    kept = dict(before.file.providers)
    in_use = (before.file.search.default, before.file.defaults.provider, *before.file.search.order)
    if unused := next((name for name in kept if name not in in_use), None):
        edit.remove_table("providers", unused)
        del kept[unused]
    after = edit.check().user.file
    providers = dict(after.providers)
    assert providers.pop("added-by-fuzz").path == "/docs"
    assert providers == kept
    assert msgspec.structs.replace(after, providers=before.file.providers) == before.file


def provider_reply(vendor, data):
    """The first line is the status, and the second the value of each header that is read."""
    status, header, body = [*data.split(b"\n", 2), b"", b""][:3]
    reply = HttpReply(
        status=int(status[:3]) if status[:3].isdigit() else 200,
        headers=dict.fromkeys(("location", "x-ratelimit-policy"), header.decode("latin-1")),
        body=body,
    )
    account = Account(name="mine", base_url="https://engine.test", key=KEY)
    limit = vendor.rate_limit(reply)
    assert limit is None or min(limit.limit, limit.window) > 0
    try:
        query = Query(text="q", count=20, filters=Filters(exclude_domains=("spam.test",)))
        results = clean_hits(vendor.read(reply, account), Provider(name="mine", kind=vendor.kind), query)
    except SidecarError as error:
        assert error.fix
        assert KEY not in error.message + error.fix
        assert_inert(error.message + error.fix)
        return
    for result in results:
        assert 0 < len(result.title) <= 200
        assert len(result.snippet) <= 400
        assert result.url.lower().startswith(("http://", "https://"))
        assert_inert(result.title + result.url + result.snippet + (result.published or ""))


def text(data):
    source = data.decode(errors="surrogateescape")
    line, lines = clean_line(source), clean_text(source)
    assert_inert(line)
    assert_inert(lines, allowed="\n\t")
    assert (clean_line(line), clean_text(lines)) == (line, lines)
    assert len(clean_line(source, 20)) <= 20


def document(suffix, data):
    """A document's passages cover its text, and SQLite can store them."""
    with suppress(SidecarError):
        if isinstance(page := prepare(data, "", f"a.{suffix}"), Prepared):
            texts = [page.document.text[passage.start : passage.end] for passage in page.passages]
            assert "".join(texts) == page.document.text
            assert max(map(len, texts)) <= 3000
            assert_well_formed(page.document)


def assert_well_formed(document):
    assert_inert(document.text, allowed="\n\t")
    assert_inert(document.title + "".join(each.text + each.anchor for each in document.headings))
    assert_inert("".join(each.name for each in document.anchors))
    assert all(document.text[each.start] == "#" for each in document.headings)
    for places in (document.headings, document.anchors):
        starts = [0, *(each.start for each in places), len(document.text)]
        assert starts == sorted(starts)


_TAGS = [
    *["p", "div", "div class=code", "div class=line", "span", "span class=line", "span class=lineno", "br"],
    *["h1", "h2 id=a", "a href=#b id=b", "section id=c", "pre", "code", "b", "sup", "blockquote", "noscript"],
    *["ul", "ol", "li", "dl", "dt", "dd", "table", "caption", "tr", "td", "td rowspan=2 colspan=2", "th"],
]


def html_tags(data):
    """Each byte is a start tag, an end tag or a word. However they nest, each word is written once.

    Only a cell that spans others is repeated, in each place that it covers.
    """
    parts, words = [], []
    for index, byte in enumerate(data[:128]):
        tag = _TAGS[byte // 4 % len(_TAGS)]
        parts.append((f"<{tag}>", f"<{tag}>", f"</{tag.split()[0]}>", f"w{index}w")[byte % 4])
        words += parts[-1:] if byte % 4 == 3 else []
    add_fragment(markup := "".join(parts), draft := DocumentDraft())
    document = draft.finish()
    assert_well_formed(document)
    written = re.findall(r"w\d+w", document.text)
    spanning = "".join(cell.text() for cell in LexborHTMLParser(markup).css("td[colspan]"))
    assert set(written) == set(words), markup
    assert all(written.count(word) == 1 or word in spanning for word in words), markup


@cache
def _index():
    index = sqlite3.connect(":memory:")
    index.execute("CREATE VIRTUAL TABLE passages USING fts5 (text, tokenize = ascii)")
    return index


def folder_query(data):
    """Nothing in a query is FTS5 syntax."""
    with suppress(UnicodeDecodeError):
        for term in terms_of(data.decode()):
            _index().execute("SELECT rowid FROM passages(?)", (expression_of(term),)).fetchall()


def answer(data):
    """The first line is a source. Each claim and mark is where it says, and each quote is in the source."""
    page, _, written = clean_text(data.decode(errors="replace")).partition("\n")
    source = Source(n=1, title="A page", url="https://a.test/", snippet=page, providers=[])
    text = rewritten(written, [source])
    findings = review(WrittenAnswer(text=text, question="What?", sources=[source], searched=True)).findings
    units = text.encode("utf-16-le")
    for claim in claims_of(text, findings):
        for each in (claim, *claim.marks):
            assert units[2 * each.start :].decode("utf-16-le").startswith(each.text)
        assert all(quote.text in page or quote.text in source.title for quote in claim.quotes)


_SAFE_TAG = re.compile(
    r"m[a-z]+|h[1-6r]|t(able|head|body|[rhd])|[abips]|[ou]l|li|br|em|strong|span|pre|code|blockquote"
)


def markdown(data):
    """No element loads or runs anything, and each run of text is where it says."""
    source = data.decode(errors="replace")
    units = source.encode("utf-16-le")
    with suppress(SidecarError):
        nodes = render(source).blocks
        assert [block.start for block in nodes] == sorted({block.start for block in nodes})
        while nodes:
            node = nodes.pop()
            nodes += node.children
            assert node.tag is None or (_SAFE_TAG.fullmatch(node.tag) and node.tag != "meta")
            for name, value in (node.attributes or {}).items():
                assert not name.startswith(("on", "src", "id"))
                assert name != "style" or "(" not in value
                assert name != "href" or (node.tag == "a" and re.match(r"(?i)https?://", value))
            if node.text and node.start is not None:
                assert units.startswith(node.text.encode("utf-16-le"), 2 * node.start)


def code_actions(data):
    """The first bytes choose an encoding and a range. The rest is a document, and a diagnostic's message."""
    numbers, source = data[:6].ljust(6, b"\0"), data[6:].decode(errors="replace")
    span = lsp.Range(
        lsp.Position(numbers[0] % 4, numbers[1] % 64), lsp.Position(numbers[2] % 4, numbers[3] % 64)
    )
    opened = OpenDocument("python", source.encode(), list(lsp.PositionEncodingKind)[numbers[4] % 3])
    same = lsp.TextDocumentContentChangePartial(span, opened.excerpt(span).text)
    assert opened.changed([same]) == opened
    context = lsp.CodeActionContext([lsp.Diagnostic(span, source)] * (numbers[5] % 2))
    params = lsp.CodeActionParams(lsp.TextDocumentIdentifier(source), span, context)
    subjects = subjects_at(opened, params, Workspace())
    for offer in offers_for(subjects, model_may_search=True, can_ask=False):
        assert len(offer.title) <= MAX_TITLE_COLUMNS
        assert_inert(offer.title)


def attachment(data):
    """Whatever is attached, Sidecar's own query holds nothing that its guard would ask about."""
    asked = split_pasted(f"Why? ```\n{data.decode(errors='replace')}")
    guard = Guard.of(asked.attachments, asked.prose)
    assert guard.noticed_in_query(guard.scrubbed(query_about(asked.prose, asked.attachments))) is None


TARGETS = {
    "framing": framing,
    "envelope": envelope,
    "config": config,
    "config_edit": config_edit,
    **{name: partial(provider_reply, vendor) for name, vendor in BY_NAME.items()},
    "text": text,
    **{suffix: partial(document, suffix) for suffix in ("md", "html", "rst", "txt")},
    "html_tags": html_tags,
    "folder_query": folder_query,
    "answer": answer,
    "markdown": markdown,
    "code_actions": code_actions,
    "attachment": attachment,
}
