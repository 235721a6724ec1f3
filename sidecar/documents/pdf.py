"""Reading a PDF's text layer, with an anchor for each page and its outline as headings."""

import re
from collections import defaultdict
from contextlib import closing

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from sidecar.documents.document import Document
from sidecar.documents.draft import Draft
from sidecar.protocol.errors import SidecarError
from sidecar.text import clean_line, clean_text

# PDFium puts one of these where it has joined a word that was hyphenated across lines.
_JOINED_HYPHEN = re.compile("[\x02\ufffe]")
_SECTION_NUMBER = re.compile(r"^[\d.]+ ")


def read_pdf(body: bytes) -> Document:
    try:
        with closing(pdfium.PdfDocument(body)) as pdf:
            document = _read(pdf)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise SidecarError(
                "bad_reply", "The PDF is encrypted, and needs a password.", "Use a copy that has none."
            ) from error
        raise SidecarError("bad_reply", "The PDF is broken or incomplete.", "Use another copy.") from error
    if not document.text:
        raise SidecarError(
            "bad_reply",
            "The PDF has no text: it is probably scanned.",
            "Run it through an OCR program first.",
        )
    return document


def _read(pdf: pdfium.PdfDocument) -> Document:
    outline = _outline(pdf)
    draft = Draft()
    for index in range(len(pdf)):
        with closing(pdf[index]) as page:
            text = clean_text(_JOINED_HYPHEN.sub("", page.get_textpage().get_text_range())).strip()
        draft.waiting.append(anchor := f"page={index + 1}")
        if text:
            _write_page(text.split("\n"), outline[index], anchor, draft)
    try:
        return draft.finish(pdf.get_metadata_value("Title"))
    except UnicodeDecodeError:
        return draft.finish()


def _outline(pdf: pdfium.PdfDocument) -> dict[int | None, list[tuple[int, str]]]:
    """The level and the title of each entry, by the index of its page."""
    outline = defaultdict(list)
    for entry in pdf.get_toc():
        if (destination := entry.get_dest()) and (title := clean_line(entry.get_title())):
            outline[destination.get_index()].append((entry.level + 1, title))
    return outline


def _write_page(lines: list[str], headings: list[tuple[int, str]], anchor: str, draft: Draft) -> None:
    """A heading replaces the line that spells it. If none does, it goes before the text that is left."""
    keys = [_key(line) for line in lines] if headings else []
    written = 0
    for level, title in headings:
        if _key(title) in keys[written:]:
            found = keys.index(_key(title), written)
            if before := "\n".join(lines[written:found]).strip():
                draft.add(before)
            title, written = clean_line(lines[found]), found + 1
        draft.add_heading(level, title)
        draft.name_last_heading(anchor)
    if rest := "\n".join(lines[written:]).strip():
        draft.add(rest)


def _key(line: str) -> str:
    return _SECTION_NUMBER.sub("", clean_line(line)).casefold()
