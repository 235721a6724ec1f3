"""Which reader a page or a file gets, how its bytes are decoded, and what a refusal says."""

import gzip
import random

import pytest

from sidecar.documents.formats import MAX_PDF_BYTES, MAX_TEXT_BYTES, can_read, read_document
from sidecar.protocol.errors import SidecarError
from tests.support.pdfs import SCAN, pdf_of, typed

PDF = pdf_of(typed("Some words."))


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("iso-8859-1", "cp1252", "It costs €4"),
        ("us-ascii", "cp1252", "“café”"),
        ("gb2312", "gbk", "朱镕基的简历"),
        ("Windows-31J", "cp932", "①日本語のページ"),
        ("none", "utf-8", "Größe 日本"),
        ("utf-8", "utf-16", "A byte order mark wins: é"),
    ],
)
def test_a_charset_means_what_it_does_to_a_browser(label, codec, text):
    page, declaring = f"<p>{text}", f'<meta charset="{label}"><p>{text}'
    assert read_document(page.encode(codec), f"text/html; charset={label}").text == text
    assert read_document(declaring.encode(codec), "", "a.html").text == text
    assert read_document(text.encode(codec), f"text/plain; charset={label}").text == text


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.rst"])
@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(name, codec, newline):
    source = "Größe\n=====\n\nDie Tür kostet 4 € und ist für Gäste geöffnet.\n"
    saved = source.replace("\n", newline).encode(codec)
    assert read_document(saved, "", name) == read_document(source.encode(), "", name)


@pytest.mark.parametrize(
    ("content_type", "name"),
    [
        ("application/yaml", ""),
        ("application/x-yaml", ""),
        ("application/javascript", ""),
        ("application/vnd.api+json", ""),
        ("application/toml", ""),
        ("TEXT/X-Python; charset=utf-8", ""),
        ("text/plain", "https://a.test/page.html"),
        ("application/octet-stream", "https://a.test/main.rs?raw=1#L2"),
        ("", "notes.YML"),
    ],
)
def test_any_text_is_kept_as_typed(content_type, name):
    source = "# no heading\nkey:\n  - a_b * <b>c</b>\n\n\tend"
    document = read_document(source.encode(), content_type, name)
    assert can_read(content_type, name)
    assert (document.text, document.headings) == (source, ())
    assert {each.name: each.start for each in document.anchors}["L3"] == source.index("  - a_b")


def test_an_example_of_html_does_not_decide_the_charset_of_a_text_file():
    source = 'Größe: <meta charset="gbk">'
    assert read_document(source.encode(), "", "a.txt").text == source


def test_the_bytes_correct_a_wrong_label():
    assert read_document(PDF, "text/html").text == "Some words."
    assert read_document(b"<!DOCTYPE html><p>Sign in", "application/pdf").text == "Sign in"


def test_a_pdf_has_a_title_its_outline_and_an_anchor_for_each_page():
    pages = typed("Preface."), SCAN, typed("Left over.", "2.1 Locking", "Rows are locked.")
    document = read_document(pdf_of(*pages, title="Manual", outline=[("Locking", 2)]), "application/pdf")
    assert document.title == "Manual"
    assert document.gaps == "Page 2 could not be read: no text, probably scanned."
    assert (
        document.text == f"[{document.gaps}]\n\nPreface.\n\nLeft over.\n\n# 2.1 Locking\n\nRows are locked."
    )
    assert [(each.text, each.anchor) for each in document.headings] == [("2.1 Locking", "page=3")]
    starts = {each.name: each.start for each in document.anchors}
    assert (starts["page=1"], starts["page=3"]) == tuple(map(document.text.index, ["Preface", "Left"]))


def test_a_chapter_does_not_give_its_name_to_an_untitled_document():
    pages = typed(*["A line of the preface."] * 55), typed("Introduction")
    assert read_document(pdf_of(*pages, outline=[("Introduction", 1)]), "application/pdf").title == ""


NOISE = random.Random(1).randbytes(2000)
REFUSALS = {
    "encrypted": (lambda: pdf_of(typed("Secret."), encrypted=True), "application/pdf", "bad_reply"),
    "scanned": (lambda: pdf_of(SCAN), "application/pdf", "bad_reply"),
    "broken or incomplete": (lambda: PDF[:60], "application/pdf", "bad_reply"),
    "larger than 64 MiB": (lambda: PDF.ljust(MAX_PDF_BYTES + 1), "application/pdf", "too_large"),
    "larger than 16 MiB": (lambda: b"a" * (MAX_TEXT_BYTES + 1), "text/plain", "too_large"),
    "image/png": (lambda: NOISE, "image/png", "bad_reply"),
    "binary": (lambda: gzip.compress(NOISE, mtime=1), "application/octet-stream", "bad_reply"),
    "UTF-16": (lambda: "Some words.".encode("utf-16-le"), "text/plain", "bad_reply"),
    "mixes two encodings": (
        lambda: b"Started.\n" * 200 + "And then it failed.".encode("utf-16-le"),
        "",
        "bad_reply",
    ),
    "code page": (lambda: "Zugriff verweigert für Schlüssel: ungültig".encode("cp850"), "", "bad_reply"),
    "empty": (lambda: b" \n", "text/plain", "bad_reply"),
    "JavaScript": (lambda: b"<body><noscript>Enable JavaScript.</noscript>", "text/html", "bad_reply"),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_refusal_names_its_cause(cause):
    body, content_type, reason = REFUSALS[cause]
    with pytest.raises(SidecarError, match=cause) as raised:
        read_document(body(), content_type)
    assert raised.value.reason == reason


def test_media_and_archives_are_known_to_be_unreadable_before_a_download():
    assert not can_read("video/mp4", "a.txt")
    assert not can_read("application/octet-stream", "a.zip")
