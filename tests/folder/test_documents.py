"""Each kind of document in a folder is found, in any language, or else reported."""

import json
from io import BytesIO
from zipfile import ZipFile

import pytest

from tests.support.pdfs import SCAN, pdf_of, typed


def zipped(files):
    with ZipFile(content := BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def docx(body):
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    return zipped({"word/document.xml": f"<w:document {namespace}><w:body>{body}</w:body></w:document>"})


def epub(chapter, **more):
    package = """<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">
    <metadata><dc:title>Tides</dc:title></metadata>
    <manifest><item id="c" href="text/one%20a.xhtml"/></manifest>
    <spine><itemref idref="c"/></spine></package>"""
    container = '<container><rootfiles><rootfile full-path="book/all.opf"/></rootfiles></container>'
    files = {"META-INF/container.xml": container, "book/all.opf": package, "book/text/one a.xhtml": chapter}
    return zipped(files | {f"META-INF/{name}.xml": text for name, text in more.items()})


CELLS = [
    {"cell_type": "markdown", "source": ["# Tides"]},
    {
        "cell_type": "code",
        "source": "print(kind)",
        "outputs": [{"text": ["neap"]}, {"data": {"image/png": "AAAA"}}],
    },
]
WORD_HEADING = '<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr><w:r><w:t>Tides</w:t></w:r></w:p>'
DOCUMENTS = {
    "a.ipynb": (json.dumps({"cells": CELLS}), "Tides", "print(kind) Output: neap"),
    "a.docx": (
        docx(f"{WORD_HEADING}<w:p><w:r><w:t>A ne</w:t></w:r><w:r><w:t>ap.</w:t></w:r></w:p>"),
        "Tides",
        "A neap.",
    ),
    "a.epub": (epub("<html><head><title/></head><body><p>A neap.</p></body></html>"), "Tides", "A neap."),
    "tide.8": (
        '.TH TIDE 8\n.\\" A remark\n.TP\n\\fB\\-\\-neap\\fR\nLow\n.BR tide s.\n',
        "TIDE(8) › --neap",
        "--neap Low tides.",
    ),
    "a.Rmd": ("# Tides\n\nA neap.", "Tides", "A neap."),
    "a.md": ("---\ntitle: Tides\ntags: [neap]\n---\nLow water.", "Tides", "tags: [neap] Low water."),
    "a.tex": ("A neap.", "a.tex", "A neap."),
    "CHANGELOG": ("A neap.", "CHANGELOG", "A neap."),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_document_is_found_by_its_text(library, name):
    content, title, snippet = DOCUMENTS[name]
    library.write(name, content)
    for other in ("server.log.1", "libtide.so.1", "install.sh", "tide"):
        library.write(other, "neap")
    assert [(hit["title"], hit["snippet"]) for hit in library.search("neap")] == [(title, snippet)]


def test_a_document_that_cannot_be_opened_is_reported(library):
    library.write("a.md", "hay")
    library.write("cut.docx", docx("")[:40])
    library.write("locked.docx", b"\xd0\xcf\x11\xe0\xa1\xb1")
    library.write("cut.ipynb", '{"cells": [')
    library.write(
        "locked.epub", epub("x", encryption='<e><CipherReference URI="book/text/one%20a.xhtml"/></e>')
    )
    causes = {each["examples"][0]: each["cause"] for each in library.ask("neap")["outcomes"][0]["skipped"]}
    expected = {"cut.docx": "broken", "locked.docx": "password", "cut.ipynb": "broken", "locked.epub": "DRM"}
    assert {name: word for name, word in expected.items() if word in causes[name]} == expected


def test_a_partly_scanned_pdf_is_searched_and_reported(library):
    library.write("a.pdf", pdf_of(typed("A neap."), SCAN))
    found = library.ask("neap")
    assert len(found["results"]) == 1
    assert "a.pdf: Page 2 could not be read" in found["outcomes"][0]["message"]


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("Fähre Abfahrt", "de.md"),
        ("embarcação", "pt.md"),
        ("embarcacoes", "pt.md"),
        ("касса", "ru.md"),
        ("ferries", "en.md"),
    ],
)
def test_each_document_is_matched_in_its_own_language(library, query, name):
    library.write("de.md", "Die Abfahrten der Fähren stehen auf dem Plan.")
    library.write("pt.md", "As embarcações não saem com o mar agitado.")
    library.write("ru.md", "Расписание паромов висит у кассы.")
    library.write("en.md", "The ferry is late.")
    assert library.find(query) == [name]
