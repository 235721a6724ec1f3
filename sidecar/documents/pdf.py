"""Reading a PDF's text layer, with an anchor for each page and its outline as headings."""

import ctypes
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import groupby

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from sidecar.documents.document import Document
from sidecar.documents.draft import DocumentDraft
from sidecar.documents.pdf_lines import Box, Piece, lines_of
from sidecar.documents.pdf_spelling import mended
from sidecar.protocol.errors import SidecarError
from sidecar.text import clean_line, clean_text

_SECTION_NUMBER = re.compile(r"^[\d.]+ ")
_NO_LETTER = re.compile(r"[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_SCANNED = "no text, probably scanned"
_GARBLED = "a font that does not say which letters it draws"
_MAX_STAMP_CHARS = 100  # A scan may have a page number or a scanner's name as text.
_MIN_SCAN_SHARE = 0.5
_MIN_GARBLED_SHARE = 0.1
_MAX_LISTED_RANGES = 12


def read_pdf(body: bytes) -> Document:
    try:
        with closing(pdfium.PdfDocument(body)) as pdf:
            return _read(pdf)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise SidecarError(
                "bad_reply", "The PDF is encrypted, and needs a password.", "Use a copy that has none."
            ) from error
        raise SidecarError("bad_reply", "The PDF is broken or incomplete.", "Use another copy.") from error


def _read(pdf: pdfium.PdfDocument) -> Document:
    if pdf.get_formtype() == pdfium.raw.FORMTYPE_ACRO_FORM:
        pdf.init_forms()
    texts: list[str] = []
    unread: dict[str, list[int]] = defaultdict(list)
    for index in range(len(pdf)):
        with closing(pdf[index]) as page:
            text = "\n".join(lines_of(page.get_textpage(), list(_values_on(page))))
            if cause := _why_unread(page, text):
                unread[cause].append(index + 1)
        texts.append("" if cause == _GARBLED else text)
    if not any(map(str.strip, texts)) or len(unread.get(_SCANNED, ())) == len(texts):
        cause = f"it has {_GARBLED}" if _GARBLED in unread else "it is probably scanned"
        raise SidecarError(
            "bad_reply", f"The PDF has no text: {cause}.", "Run it through an OCR program first."
        )
    draft, outline = DocumentDraft(), _outline(pdf)
    gaps = [f"{_listed(pages)} could not be read: {cause}." for cause, pages in unread.items()]
    if pdf.get_formtype() == pdfium.raw.FORMTYPE_XFA_FULL:
        gaps.append("The form on its pages could not be read: only Adobe's reader shows its kind, XFA.")
    if gaps:
        draft.add_gaps(" ".join(gaps))
    for index, text in enumerate(mended(texts)):
        draft.waiting.append(anchor := f"page={index + 1}")
        if text := clean_text(text).strip():
            _write_page(text.split("\n"), outline[index], anchor, draft)
    try:
        return draft.finish(pdf.get_metadata_value("Title"))
    except UnicodeDecodeError:
        return draft.finish()


def _why_unread(page: pdfium.PdfPage, text: str) -> str | None:
    """A page that is simply blank has lost nothing."""
    if len(_NO_LETTER.findall(text)) > max(10, _MIN_GARBLED_SHARE * len(text)):
        return _GARBLED
    if len(text) > _MAX_STAMP_CHARS:
        return None
    if not text.strip():
        return (
            _SCANNED
            if any(each.type != pdfium.raw.FPDF_PAGEOBJ_TEXT for each in page.get_objects())
            else None
        )
    pictures = (Box(*each.get_bounds()) for each in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum(box.height * (box.right - box.left) for box in pictures)
    return _SCANNED if covered > _MIN_SCAN_SHARE * page.get_width() * page.get_height() else None


def _listed(pages: list[int]) -> str:
    runs = ([page for _, page in run] for _, run in groupby(enumerate(pages), lambda each: each[1] - each[0]))
    ranges = [f"{run[0]} to {run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs]
    more = f" and others, {len(pages)} in all," if len(ranges) > _MAX_LISTED_RANGES else ""
    return f"Page{'s' if len(pages) > 1 else ''} {', '.join(ranges[:_MAX_LISTED_RANGES])}{more}"


def _values_on(page: pdfium.PdfPage) -> Iterator[Piece]:
    """What was filled in or typed over the page. It is no part of the text layer."""
    raw, form = pdfium.raw, page.pdf.formenv
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        if not (note := raw.FPDFPage_GetAnnot(page, index)):
            continue
        kind, text = raw.FPDFAnnot_GetSubtype(note), ""
        if kind == raw.FPDF_ANNOT_FREETEXT:
            text = _string(raw.FPDFAnnot_GetStringValue, note, b"Contents")
        elif kind == raw.FPDF_ANNOT_WIDGET and form:
            field = raw.FPDFAnnot_GetFormFieldType(form, note)
            if field in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
                text = "[x]" if raw.FPDFAnnot_IsChecked(form, note) else "[ ]"
            elif not raw.FPDFAnnot_GetFormFieldFlags(form, note) & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
                text = _string(raw.FPDFAnnot_GetFormFieldValue, form, note)
        name = _string(raw.FPDFAnnot_GetFormFieldName, form, note) if text and form else ""
        is_hidden = raw.FPDFAnnot_GetFlags(note) & raw.FPDF_ANNOT_FLAG_HIDDEN
        raw.FPDFAnnot_GetRect(note, box := raw.FS_RECTF())
        raw.FPDFPage_CloseAnnot(note)
        if not is_hidden and (text := clean_line(text)):
            bottom, top = sorted([box.bottom, box.top])
            yield Piece(text, Box(box.left, bottom, box.right, top), clean_line(name))


def _string(getter: Callable[..., int], *arguments: object) -> str:
    buffer = ctypes.create_string_buffer(size := getter(*arguments, None, 0))
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(ctypes.c_ushort)), size)
    return buffer.raw[:-2].decode("utf-16-le", "replace")


def _outline(pdf: pdfium.PdfDocument) -> dict[int | None, list[tuple[int, str]]]:
    """The level and the title of each entry, by the index of its page."""
    outline = defaultdict(list)
    for entry in pdf.get_toc():
        if (destination := entry.get_dest()) and (title := clean_line(entry.get_title())):
            outline[destination.get_index()].append((entry.level + 1, title))
    return outline


def _write_page(lines: list[str], headings: list[tuple[int, str]], anchor: str, draft: DocumentDraft) -> None:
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
