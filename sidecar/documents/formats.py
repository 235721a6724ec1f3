"""Choosing the reader for a page or a file. Each reader is imported on first use, so this module is light."""

import re
from typing import Literal

from sidecar.documents.document import Document
from sidecar.documents.draft import Refresh as Refresh
from sidecar.documents.markup import xhtml_as_html
from sidecar.protocol.errors import SidecarError
from sidecar.text import clean_line

Format = Literal["html", "pdf", "docx", "epub", "notebook", "markdown", "rest", "man", "text"]

MAX_PDF_BYTES = 64 << 20
MAX_TEXT_BYTES = 16 << 20
# What most pages need, for `Workers.warm`.
WEB_MODULES = ("sidecar.documents.formats", "sidecar.documents.html", "w3lib.encoding")

_MEDIA_TYPES: dict[str, Format] = {
    "text/html": "html", "application/xhtml+xml": "html",
    "application/pdf": "pdf", "application/x-pdf": "pdf",
    "text/markdown": "markdown", "text/x-markdown": "markdown",
    "text/x-rst": "rest", "text/prs.fallenstein.rst": "rest",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "docx",
    "application/epub+zip": "epub", "application/x-ipynb+json": "notebook",
}  # fmt: skip
_VAGUE_TYPES = frozenset({
    "", "application/octet-stream", "binary/octet-stream", "application/unknown", "application/download",
    "application/x-download", "application/force-download",
})  # fmt: skip
# Text that is served as application/NAME, application/x-NAME or application/anything+NAME.
_TEXT_SUBTYPES = frozenset({
    "csh", "ecmascript", "graphql", "httpd-php", "javascript", "json", "json5", "jsonl", "latex", "ndjson",
    "node", "perl", "php", "python", "ruby", "sh", "shellscript", "sql", "tcl", "tex", "toml", "typescript",
    "xml", "yaml",
})  # fmt: skip
_SUFFIXES: dict[str, Format] = {
    "html": "html", "htm": "html", "xhtml": "html", "pdf": "pdf", "rst": "rest", "rest": "rest",
    "md": "markdown", "markdown": "markdown", "mdx": "markdown", "mdown": "markdown", "mkd": "markdown",
    "qmd": "markdown", "rmd": "markdown", "ipynb": "notebook", "docx": "docx", "epub": "epub",
}  # fmt: skip
_TEXT_SUFFIXES = frozenset({
    "adoc", "asciidoc", "bash", "bat", "c", "cc", "cfg", "cjs", "clj", "cmake", "conf", "cpp", "cs", "css",
    "csv", "dart", "diff", "el", "erl", "ex", "exs", "go", "gradle", "graphql", "h", "hpp", "hs", "ini",
    "java", "jl", "js", "json", "jsonl", "jsx", "kt", "log", "lua", "mjs", "ml", "nix", "org", "patch", "php",
    "pl", "pod", "proto", "ps1", "py", "pyi", "r", "rb", "rs", "scala", "scss", "sh", "sql", "svelte",
    "swift", "tex", "text", "tf", "toml", "ts", "tsv", "tsx", "txt", "vim", "vue", "xml", "yaml", "yml",
    "zig", "zsh",
})  # fmt: skip
# Such as tar.1 or Carp.3pm, but not app.log.1, libz.so.1 or python3.1.
_MANUAL_PAGE = re.compile(r"(?<!\.log)(?<!\.so)(?<!\d)\.(?:[1-9](?:p|pm|ssl|x)?|man)$")
_SNIFF_LENGTH = 1024
_BINARY_CHARACTER = re.compile(r"[\x00-\x07\x0e-\x1a]")
_MISREAD_UTF_16 = re.compile(r"\0(?:[^\0]\0){8}")
# What a Windows console's accented letters look like in the encodings that browsers know.
_MISREAD_LETTER = re.compile(r"[\x80-\x9f]|(?<=[a-zA-Z])(?:[^\0-\u024f‘’“”–—…™€•](?![^\0-~])|[“”](?=[a-z]))")


def can_read(content_type: str, name: str = "") -> bool:
    """Whether the type, or else the name, promises something readable."""
    return _declared_format(content_type, name) is not None


def is_worth_downloading(content_type: str) -> bool:
    """A vague type says nothing, so only the content can tell."""
    return can_read(content_type) or _media_type(content_type) in _VAGUE_TYPES


def max_bytes_of(name: str) -> int:
    """Formats that hold pictures may be larger."""
    return _max_bytes(_declared_format("", name))


def is_manual_page(name: str) -> bool:
    return bool(_MANUAL_PAGE.search(name))


def read_document(body: bytes, content_type: str, name: str = "") -> Document | Refresh:
    """`name` is a file's name, a URL or its path. It decides the format when the content type is vague.

    Given the whole URL, a page that refreshes to its own address is read rather than followed.
    The title is empty if the document has none. Run this in a worker: a hostile file can take any time.
    """
    kind = "pdf" if body.startswith(b"%PDF-") else _declared_format(content_type, name)
    if not kind and _media_type(content_type) not in _VAGUE_TYPES:
        media_type = clean_line(_media_type(content_type), 80)
        raise SidecarError("bad_reply", f"It is {media_type}, which Sidecar cannot read.")
    if not body:
        raise SidecarError("bad_reply", "It is empty.")
    if len(body) > (limit := _max_bytes(kind)):
        raise SidecarError("too_large", f"It is larger than {limit >> 20} MiB.", "Split it into parts.")
    # A sign-in page often stands where a PDF was promised.
    if kind in (None, "pdf", "docx", "epub") and body[:_SNIFF_LENGTH].lstrip().lower().startswith(
        (b"<!doctype h", b"<html")
    ):
        kind = "html"
    document = _read(kind or "text", body, content_type, name)
    if isinstance(document, Document) and not document.text.strip():
        raise SidecarError("bad_reply", "It has no text." if kind in ("docx", "epub") else "It is empty.")
    return document


def _read(kind: Format, body: bytes, content_type: str, name: str) -> Document | Refresh:
    if kind == "pdf":
        from sidecar.documents.pdf import read_pdf

        return read_pdf(body)
    if kind in ("docx", "epub"):
        from sidecar.documents.zipped import read_docx, read_epub

        return read_docx(body) if kind == "docx" else read_epub(body)
    source = decode(body, content_type, kind)
    if kind == "html":
        from sidecar.documents.html import read_html

        is_xhtml = "xhtml" in content_type or name.lower().endswith(".xhtml") or source.startswith("<?xml")
        return read_html(xhtml_as_html(source) if is_xhtml else source, name)
    if kind == "man":
        from sidecar.documents.man import read_man

        return read_man(source)
    from sidecar.documents.notebook import read_notebook
    from sidecar.documents.plain import read_markdown, read_rest, read_text

    if kind == "markdown":
        return read_markdown(source, name)
    return {"notebook": read_notebook, "rest": read_rest, "text": read_text}[kind](source)


def decode(body: bytes, content_type: str, kind: Format) -> str:
    """As a browser does. What is then plainly garbled is refused."""
    from frostwork.encoding import autodetect_encoding
    from w3lib.encoding import html_to_unicode, http_content_type_encoding

    if kind != "html" and not http_content_type_encoding(content_type):
        # Only HTML can label itself: elsewhere, a `meta` tag is an example.
        content_type = f"text/plain; charset={autodetect_encoding(body)}"
    encoding, source = html_to_unicode(content_type, body)
    start, cause = source[:_SNIFF_LENGTH], None
    # A few stray control characters do not make a page binary.
    if len(_BINARY_CHARACTER.findall(start)) > 2 + len(start) // 50:
        cause = "It is binary data, or UTF-16 without a byte order mark."
    elif _MISREAD_UTF_16.search(source):
        cause = "It mixes two encodings: a part of it is UTF-16."
    elif not encoding.startswith("utf") and 4 * len(_MISREAD_LETTER.findall(source)) > len(
        re.findall(r"[^\0-~]", source)
    ):
        cause = "Its encoding is unknown. It may be a console's code page, such as 850."
    if cause:
        raise SidecarError("bad_reply", cause, "If it is text, save it as UTF-8.")
    return source


def _max_bytes(kind: Format | None) -> int:
    return MAX_PDF_BYTES if kind in ("pdf", "docx", "epub", "notebook") else MAX_TEXT_BYTES


def _media_type(content_type: str) -> str:
    return content_type.partition(";")[0].partition(",")[0].strip().lower()


def _declared_format(content_type: str, name: str) -> Format | None:
    media_type = _media_type(content_type)
    if "://" in name:
        name = name.partition("#")[0].partition("?")[0]
    suffix = name.rpartition(".")[2].lower() if "." in name else ""
    named = "man" if is_manual_page(name) else _SUFFIXES.get(suffix)
    if media_type in _MEDIA_TYPES:
        return _MEDIA_TYPES[media_type]
    if media_type in _VAGUE_TYPES:
        return named or ("text" if suffix in _TEXT_SUFFIXES else None)
    if media_type in ("text/plain", "application/json") and named in ("markdown", "rest", "man", "notebook"):
        return named
    family, _, subtype = media_type.partition("/")
    subtype = subtype.rpartition("+")[2].removeprefix("x-")
    return "text" if family == "text" or (family == "application" and subtype in _TEXT_SUBTYPES) else None
