"""What is verified without a model, which passage is quoted, and where its link leads."""

from urllib.parse import unquote

import pytest

from tests.checking.helpers import URL, check

RESET = """## Synopsis

```
git reset [--soft | --mixed | --hard] [<commit>]
```

`--mixed`
: Resets the index but not the working tree. This is the default action.

`--hard`
: Resets the index and working tree. Any changes to tracked files are discarded.
"""
DOSES = "Adults take 500 mg a day. Children take 250 mg a day, before meals."


def quotes(text, *sources, **options):
    [claim] = check(text, *sources, **options)
    return [(quote.n, quote.text) for quote in claim.quotes]


@pytest.mark.parametrize(
    "text",
    [
        "So `git reset --hard` is safe [1].", "If you give no mode, you get `--mixed` [1].",
        "Children take 500 mg a day [2].", "Adults take 500 mg an hour [2].",
        "Children take 250 mg a day [2].",
        "Children take 250 mg a day, after meals [2].", "It is false that adults take 500 mg a day.",
    ],
)  # fmt: skip
def test_shared_words_verify_nothing(text):
    assert [claim.verdict for claim in check(text, RESET, DOSES)] == ["unchecked"]


@pytest.mark.parametrize("text", ["Adults take 500 mg a day [1].", "- adults take **500 mg** a day"])
def test_a_whole_sentence_of_a_source_is_verified(text):
    [claim] = check(text, RESET, DOSES)
    assert (claim.verdict, claim.quotes[0].n, claim.quotes[0].text) == (
        "supported",
        2,
        "Adults take 500 mg a day.",
    )


def test_a_definition_is_quoted_with_its_term_and_not_the_synopsis():
    [(_, text)] = quotes("So `git reset --hard` is safe.", RESET)
    assert text.startswith("`--hard`\n: Resets the index and working tree.")


def test_a_parameter_is_quoted_from_its_own_sentence_and_not_under_the_signature():
    boil = "`kettle.boil(water, *, keep_warm=False)`\n: Heats the water.\n\nWith keep_warm, it stays hot.\n"
    assert quotes("Pass `keep_warm=False` to `kettle.boil`.", boil) == [(1, "With keep_warm, it stays hot.")]


def test_the_cited_source_is_quoted_unless_another_is_clearly_better():
    sources = "The ferry carries bicycles at no charge.", "Bicycles go on the ferry for free, at no charge."
    assert [n for n, _ in quotes("The ferry takes bicycles at no charge [2].", *sources)] == [2]
    assert [n for n, _ in quotes("The ferry takes bicycles at no charge [1].", DOSES, sources[0])] == [2]


@pytest.mark.parametrize(
    "text", ["Let me know if you'd like an example!", "There are two separate problems.", "Step 2 is next."]
)
def test_a_sentence_about_nothing_in_the_sources_has_no_quote(text):
    assert quotes(text, f"2\n\n1.\n\n{RESET}\nFor example, it may fail.") == []


@pytest.mark.parametrize(
    "sentence",
    [
        "The ? operator returns the error early.",
        "The `?` operator returns the error early.",
        "The operator, e.g. in main, returns the error\nearly, even when the line is wrapped.",
    ],
)
def test_a_quote_is_a_whole_sentence(sentence):
    assert quotes("That operator returns an error early.", f"1. Rain fell. {sentence} Snow fell.") == [
        (1, sentence)
    ]


def test_other_languages_are_stemmed_and_split_as_their_own():
    source = "Die Zugspitze ist der höchste Berg. Sie wurde am 27. August 1820 von drei Männern bestiegen."
    assert quotes("Drei Männer haben sie im August bestiegen, und das war nicht leicht.", source) == [
        (1, source[36:])
    ]
    assert quotes("北京明天会下大雨。", "上海晴。北京明天有大雨，最高气温18度。") == [
        (1, "北京明天有大雨，最高气温18度。")
    ]


@pytest.mark.parametrize(
    ("url", "source", "link"),
    [
        (
            f"{URL}#ferry",
            "The ferry leaves at `09:00` daily.",
            "#ferry:~:text=The ferry leaves at 09:00 daily",
        ),
        (URL, "The **fast** ferry leaves [daily](/d).", "#:~:text=ferry leaves"),
        (URL, "All 2^10 of the ferries leave daily.", "#:~:text=of the ferries leave daily"),
        (URL, "| Ferry | It leaves daily at nine |", "#:~:text=It leaves daily at nine"),
        (
            f"{URL}#a",
            "Rain fell there. This ferry leaves daily.",
            "#a:~:text=fell there.-,This ferry leaves daily",
        ),
        ("file:///m/a.html", "The ferry leaves daily.", "#:~:text=The ferry leaves daily"),
        (f"{URL}.pdf#page=7", "The ferry leaves daily.", "#page=7"),
        ("file:///m/a.md#L3", "The ferry leaves daily.", "#L3"),
        ("attachment:1#L40", "rain\nsnow\nferry leaves daily\nfog", "#L42"),
    ],
)
def test_a_link_has_the_words_that_the_page_shows(url, source, link):
    [claim] = check("The ferry leaves daily, it seems.", source, url=url)
    assert unquote(claim.quotes[0].url) == url.partition("#")[0] + link


def test_signs_of_the_fragments_own_syntax_are_escaped():
    [claim] = check("Dravik won.", "Dravik won 3-1, R&D said.")
    assert claim.quotes[0].url == f"{URL}#:~:text=Dravik%20won%203%2D1%2C%20R%26D%20said"


@pytest.mark.parametrize(
    "text", ["## Ferry times", "| Ferry | Times |\n|---|---|", "Ferry times:", "**Ferry times**"]
)
def test_a_label_has_no_quote(text):
    assert quotes(text, "The ferry times are posted daily.") == []


def test_the_rest_of_a_sentence_after_a_block_of_code_is_not_quoted():
    source = "You see\n\n```\nWARNING\n```\n\nprinted as a message. The message is dropped below that level."
    assert quotes("Below that level, a message is dropped and not printed.", source) == [
        (1, source[source.index("The") :])
    ]
