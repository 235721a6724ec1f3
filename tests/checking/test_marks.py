"""The check changes citation marks, and nothing else."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecar.checking.records import Answer
from sidecar.checking.review import review, without_citations, write_up
from sidecar.protocol.chat import Source

TEXTS = [
    "Pavel Lindqvist scored twice as Dravik won 3-1.",
    "The final drew 41,200 spectators. Dogs are not allowed.",
    "Sorting gives a list. The array has a shape. Use items, then args. T(n) = O(1).",
    "北京明天有大雨，最高气温18度。",
    "Nothing of note.",
]
SOURCES = [
    Source(n=n, title="Page", url=f"https://example.org/{n}", snippet=text, providers=[])
    for n, text in enumerate(TEXTS, 1)
]


def check(text, sources=SOURCES, **facts):
    facts = {"searched": True} | facts
    return write_up(review(Answer(text=text, question="What happened?", sources=sources, **facts)))


def at(text, claim):
    return text.encode("utf-16-le")[2 * claim.start :].decode("utf-16-le")


@pytest.mark.parametrize(
    "mark",
    [
        "", " [1]", " [2]", "[2]", " [1, 3]", " [1-3]", " [2][3]", " [2], [3]", " [^2]", " ([2])",
        " [2](https://elsewhere.example/)", " [[2]](https://a.example/b_(c))", " ([2](https://a.example/))",
        " (Source 2)", " (sources 1 and 2)", " [Source 1, Source 2]", "【2】", "【2†L1-L3】",
        "【4:0†source】", " \ue200cite\ue202turn0search1\ue202turn0news2\ue201",
    ],
)  # fmt: skip
@pytest.mark.parametrize("form", ["Dravik won 3-1{}.", "Dravik won 3-1.{}"])
def test_every_style_of_citation_ends_as_a_mark_for_the_right_source(form, mark):
    checked = check(form.format(mark))
    assert checked.text in ("Dravik won 3-1 [1].", "Dravik won 3-1. [1]")
    assert (checked.cited, checked.unsupported) == ([1], [])


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Dravik won, and 41,200 spectators came.", "Dravik won, and 41,200 spectators came [1][2]."),
        ("- Dravik won.\n- Dogs are not allowed.", "- Dravik won [1].\n- Dogs are not allowed [2]."),
        ("Dravik won. [2] Dogs are not allowed. [1]", "Dravik won [1]. Dogs are not allowed [2]."),
        ("> Dravik\n> won.\r\n\r\nZebras fly [1].", "> Dravik\n> won [1].\r\n\r\nZebras fly."),
        ("**Result:** Dravik won.", "**Result:** Dravik won [1]."),
        ("北京明天有大雨[1]。", "北京明天有大雨 [4]。"),
        ("| Team | Won |\n|---|---|\n| Dravik | 3-1 |", "| Team | Won |\n|---|---|\n| Dravik | 3-1 [1] |"),
        ("Dogs are not allowed [1, 2].", "Dogs are not allowed [2]."),
        ("According to [1], Dravik won.", "According to [1], Dravik won."),
        ("According to [2], Dravik won.", "According to [2], Dravik won [1]."),
        ("Use items[3] and then args.", "Use items[3] and then args."),
        ("Use items[3] then args.", "Use items[3] then args [3]."),
        ("Dravik won [9].", "Dravik won [9] [1]."),
    ],
)
def test_marks_are_added_corrected_and_removed(written, shown):
    assert check(written).text == shown
    assert check(shown).text == shown


@pytest.mark.parametrize(
    "kept",
    [
        "Sorting [3, 1, 2] gives [1, 2, 3]", "The array has shape [3, 4]", "It has zebras [3, 4]",
        "It lies in $[1, 5]$", r"It lies in \([1]\)", "then args[2], and more", "Use items[1]",
        "According to [2], Dravik won", "Both [1] and [2] say that Dravik won", "It is sys.argv[1]",
        "Call f(items[1]) or print(m[2][3], x[1])", "The result is [3] and no more", "It returns [2]",
        "Set x = [1]", "It becomes [[1], [2]]", "Use `items`[1]", "The search found 7 in [1, 3, 7, 9]",
        "Laut [2] gewann Dravik",
    ],
)  # fmt: skip
def test_brackets_that_belong_to_the_sentence_stay(kept):
    assert check(f"{kept}.").text.startswith(kept)
    assert without_citations(f"{kept}.", len(SOURCES)) == f"{kept}."


NOT_CLAIMS = [
    "```python\nprint(items [1], 'I searched the web')\nZebra = 99 [2]\n```",
    "````md\n```\nDravik won [2].\n```\nDravik won [2].\n````",
    "- Steps:\n\n  ~~~\n  Dravik won [2].\n  ~~~",
    "$$\nT(n) = O(1) [2]\n$$",
    "\\[\nT(n) = O(1)\n\\]",
    "| Dravik won | Zebra 99 [2] |\n|---|---|",
    "**Dravik won**",
    "## Dravik won [2]",
    "Sources: [1], [2]",
    "[1] Cup report, https://example.org/1",
    "[docs]: https://example.org",
    "The results do not say who refereed.",
    "Hope that helps!",
    "Did Dravik win?",
]


@pytest.mark.parametrize("text", [*NOT_CLAIMS, "    Dravik won [2].", "```\nnever closed [1]. Zebra 99."])
def test_what_is_not_a_claim_is_neither_cited_nor_flagged(text):
    checked = check(text)
    assert (checked.text, checked.claims) == (text, [])


INLINE = [
    "sorting [3, 1, 2]", "the shape [3, 4]", "args[2]", "`a [1]. B [2]`", "$[1, 5]$", "$x [2]$", "😀",
    "[a link [2]](https://example.org/[1])", "<https://example.org/a[1]>", "[the docs][docs]", "Dravik won",
    "**41,200 spectators**", "x = [1]", "\\[2\\]", "![a [1]](a.png)", "two  spaces", "zebras\nfly", "&amp;",
]  # fmt: skip
SLOT = "\0"
sentences = st.lists(st.sampled_from(INLINE), min_size=1, max_size=4).map(
    lambda parts: f"Then {' and '.join(parts)} today{SLOT}."
)
paragraphs = st.tuples(
    st.sampled_from(["", "- ", "> ", "1. ", "> - "]),
    st.lists(sentences, min_size=1, max_size=3).map(" ".join),
).map("".join)
documents = st.lists(paragraphs | st.sampled_from(NOT_CLAIMS), max_size=6).map("\n\n---\n\n".join)


@given(documents, st.sampled_from(["", " (Source 2)", "【2†L1】", " [[3]](https://a.example/)"]))
def test_all_text_but_the_marks_is_kept_byte_for_byte(document, mark):
    checked = check(document.replace(SLOT, mark))
    rest = checked.text
    *pieces, last = document.split(SLOT)
    for piece in pieces:
        assert rest.startswith(piece)
        rest = rest.removeprefix(piece)
        rest = rest[rest.index(".") :] if rest[0] == "." else rest.lstrip(" []12345")
    assert rest == last
    assert all(at(checked.text, claim).startswith(claim.text) for claim in checked.claims)


@given(
    st.lists(
        st.sampled_from([*"[]()`$|>*.1 \n\r\t。-", "[2]", "```", "Dravik", "won", "    "])
        | st.text(max_size=3)
    ).map("".join)
)
def test_any_text_keeps_all_but_brackets_and_digits(text):
    def letters(text):
        return [letter for letter in text if letter not in "[]() \t,-12345"]

    checked = check(text)
    assert letters(checked.text) == letters(text)
    assert all(at(checked.text, claim).startswith(claim.text) for claim in checked.claims)


def test_a_rewrite_is_never_touched():
    text = '"Hello," she said. "I searched the web, following Smith [2]."'
    checked = check(text, searched=False, is_rewrite=True)
    assert (checked.text, checked.claims, checked.warnings) == (text, [], [])


def test_an_earlier_answer_loses_its_marks_and_keeps_its_lists():
    text = "Dravik won [1][2]. It returns [1].\n\n`a [1]`"
    assert without_citations(text, len(SOURCES)) == "Dravik won. It returns [1].\n\n`a [1]`"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("I searched and found that it is six [1].", "claimed_search"),
        ("I've just looked it up: six.", "claimed_search"),
        ("According to my web search, it is six.", "claimed_search"),
        ("The search results show that it is six.", "claimed_search"),
        ("Ich habe im Internet gesucht.", "claimed_search"),
        ("Según mi búsqueda, son seis.", "claimed_search"),
        ("我在网上搜索了，是六。", "claimed_search"),
        ("I read the page, and it says six.", "claimed_read"),
        ("J'ai lu la page.", "claimed_read"),
        ("I could not read the page.", None),
        ("I have not searched the web.", None),
        ("I searched your codebase for it.", None),
        ("With a binary search, the search found 7 in [1, 3, 7, 9].", None),
        ("We conducted a literature search, following Smith [12].", None),
        ('She wrote "I searched the web".', None),
        ("```\nI searched the web\n```", None),
    ],
)
def test_a_search_or_a_reading_that_did_not_happen_gets_a_warning(text, code):
    checked = check(text, [], searched=False)
    assert (checked.text, [warning.code for warning in checked.warnings]) == (text, [code] if code else [])
    assert check(text, [], searched=True, read_page=True).warnings == []
