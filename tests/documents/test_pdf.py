"""What a PDF says by the places of its characters, and what it says when it cannot be read."""

import pytest

from sidecar.documents.formats import read_document
from tests.support.pdfs import SCAN, pdf_of, placed, typed


def read(*pages, **options):
    return read_document(pdf_of(*pages, **options), "application/pdf")


@pytest.mark.parametrize(
    ("end", "start", "word"),
    [
        ("har-", "bour", "harbour"),
        ("time-", "table", "timetable"),
        ("well-", "known", "well-known"),
        ("--no-", "cache", "--no-cache"),
        ("non-", "European", "non-European"),
        ("40-", "60", "40-60"),
        ("Quok-", "kanet", "Quokkanet"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line_stays_only_if_it_belongs_to_the_word(end, start, word):
    assert (
        read(typed(f"They asked for the {end}", f"{start} in it.")).text
        == f"They asked for the {word} in it."
    )


def test_the_documents_own_spelling_decides_about_a_hyphen():
    assert read(typed("A time-table is not a time-", "table.")).text.count("time-table") == 2


def test_a_raised_number_stays_apart_from_its_base():
    page = placed((50, 700, "It holds 2"), (92, 704, "20", 7), (103, 700, "keys."))
    assert read(page).text.split() == ["It", "holds", "2^20", "keys."]


def test_a_value_stays_in_its_column_when_others_are_blank():
    rows = [("Port", "Summer", "Winter"), ("Hale", "", "4"), ("Skye Bay", "12", ""), ("", "", "16")]
    page = placed(
        *((50 + 100 * x, 700 - 14 * y, text) for y, row in enumerate(rows) for x, text in enumerate(row))
    )
    assert read(page).text.split("\n")[2:] == ["| Hale |  | 4 |", "| Skye Bay | 12 |  |", "|  |  | 16 |"]


def test_a_forms_values_stand_beside_their_labels():
    fields = [
        "/FT /Tx /T (a) /V (Hale) /Rect [90 696 190 712]",
        "/FT /Tx /T (b) /V (Skye) /Rect [240 696 340 712]",
        "/FT /Btn /T (c) /V /Yes /AS /Yes /AP << /N << /Yes 3 0 R >> >> /Rect [35 666 45 680]",
        "/FT /Tx /T (Remarks) /V (One bicycle) /Rect [50 500 300 520]",
    ]
    page = placed((50, 700, "From:"), (200, 700, "To:"), (50, 670, "Return trip"))
    assert read(page, fields=fields).text == "From: Hale To: Skye\n[x] Return trip\nRemarks: One bicycle"


@pytest.mark.parametrize("drawn", ["ih 25 gfe dcba", "abcd 25 efg hi"], ids=["as seen", "mixed"])
def test_a_line_that_runs_right_to_left_is_read_by_its_places(drawn):
    letters = dict(zip("abcdefghi", "אבגדהוזחט", strict=True))
    words = [
        word if word.isdigit() else "".join(map(letters.get, word[::-1])) for word in drawn.split()[::-1]
    ]
    assert read(typed(drawn), letters=letters).text == " ".join(words)


def test_radicals_ligatures_and_wrapped_lines_become_the_words_that_they_show():
    letters = dict(zip("abcdef", "⼤⻄の港ﬁ船", strict=True))
    assert (
        read(typed("fcfcfcfcfca", "bcd", "x elm"), letters=letters).text
        == "船の船の船の船の船の大西の港\nx film"
    )


def test_pages_that_cannot_be_read_are_named_with_their_cause():
    stamped = f"{SCAN} {typed('Scanned at the office')}"
    pages = typed("Terms."), SCAN, stamped, SCAN, "", typed("z" * 30), SCAN
    document = read(*pages, letters={"z": "\ue000"})
    assert document.gaps == (
        "Pages 2 to 4, 7 could not be read: no text, probably scanned. "
        "Page 6 could not be read: a font that does not say which letters it draws."
    )
    assert document.text == f"[{document.gaps}]\n\nTerms.\n\nScanned at the office"
