"""Which brackets are citations, and which words are a false report of a search."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecar.checking.review import WrittenAnswer, review
from sidecar.checking.sentences import without_citations
from tests.checking.helpers import check, from_place, sources_of

SOURCES = ("Dravik won 3-1.", "Dogs are not allowed.", "Merge sort splits a list in halves.")


def marks(text):
    return [(mark.text, mark.numbers) for claim in check(text, *SOURCES) for mark in claim.marks]


@pytest.mark.parametrize(
    ("mark", "numbers"),
    [
        ("[2]", [2]), ("[1, 3]", [1, 3]), ("[1-3]", [1, 2, 3]), ("[^2]", [2]), ("【2】", [2]),
        ("[2](https://elsewhere.example/1)", [2]), ("[[2]](https://a.example/b_(c))", [2]),
        ("(Source 2)", [2]), ("(sources 1 and 2)", [1, 2]), ("[Source 1, Source 2]", [1, 2]),
    ],
)  # fmt: skip
@pytest.mark.parametrize("form", ["Dravik won {}. Yes.", "Dravik won. {} Yes.", "## Dravik won {}"])
def test_every_style_of_citation_is_a_mark_of_its_sentence(form, mark, numbers):
    first = check(form.format(mark), *SOURCES)[0]
    assert [(each.text, each.numbers) for each in first.marks] == [(mark, numbers)]


@pytest.mark.parametrize(
    "text",
    [
        "It was built in Gdansk[1][2].",
        "Use `git stash`[1], or C++ [2].",
        "It came first [1], and was kept as-is [2].",
        "It won [1] but [2] is silent.",
        "According to [1], it won [2].",
        "It won [1] and it lost [2].",
        "Yes [1], [2].",
    ],
)
def test_a_sentence_can_have_several(text):
    assert marks(text) == [("[1]", [1]), ("[2]", [2])]


@pytest.mark.parametrize(
    "text",
    [
        "We end up with the sorted result [1, 2, 3].", "Split it into the left half [3] and the rest [1, 2].",
        "Sort [3, 1, 2]. Its end is sorted already [1, 2].", "It lies in $[1, 3]$.", r"It lies in \([1]\).",
        "The name is in argv[2].", "It is sys.argv[1].", "Call f(items[1]) or print(m[2][3], x[1]).",
        "It returns [2].", "Set x = [1].", "It becomes [[1], [2]].", "Use `a [1]`.",
        "Dravik won [9].", "```\nDravik won [2].\n```", "\\begin{align}\nT &= O(n) [1]\n\\end{align}",
    ],
)  # fmt: skip
def test_other_brackets_are_text(text):
    assert marks(text) == []
    assert without_citations(text, len(SOURCES)) == text


def test_an_earlier_answer_keeps_no_number_that_could_mislead():
    text = "Dravik won [1], [2]. According to [3], it returns `a [1]` (Source 2)."
    assert without_citations(text, 3) == "Dravik won. According to (an earlier source), it returns `a [1]`."


@given(
    st.lists(
        st.sampled_from(
            [*"[]()`$|>*#.1 \n\t。-😀", "[2]", "```", "Dravik", "won", "    ", "--x", "77", "a_b"]
        )
        | st.text(max_size=3)
    ).map("".join)
)
def test_each_claim_and_mark_is_where_it_says(text):
    for claim in check(text, text, *SOURCES) + check(text, *SOURCES):
        assert all(from_place(text, each.start).startswith(each.text) for each in (claim, *claim.marks))
        assert all(word in claim.text for word in claim.missing or ())


@pytest.mark.parametrize("unit", ["1", "1,", "a-", "a_", "? ", "[", "`a", "$a ", "[1] ", "a. A", "\n>"])
def test_a_huge_line_is_checked_as_far_as_the_limit(unit):
    text = f"Zebras number 99 and {unit * (61_000 // len(unit))}"
    reviewed = review(
        WrittenAnswer(
            text=text, question=unit * 20_000, sources=sources_of(unit * 20, unit[0] * 20_000), searched=True
        )
    )
    assert "99" in reviewed.findings[0].missing
    assert [warning.code for warning in reviewed.warnings] == ["partly_checked"]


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
    assert [each.code for each in review(WrittenAnswer(text=text, question="")).warnings] == (
        [code] if code else []
    )
    assert review(WrittenAnswer(text=text, question="", searched=True, read_page=True)).warnings == []
