"""What the word check accepts as support, and what it quotes."""

import pytest

from sidecar.checking.records import Answer
from sidecar.checking.review import review, write_up
from sidecar.protocol.chat import Source
from sidecar.protocol.claims import Quote
from sidecar.protocol.search import SourcePassage
from tests.bench.quality_answers import written_answers
from tests.bench.quality_tally import Tally

URL = "https://example.org/page"
FILLER = "Rain fell. Snow fell. Wind blew. Fog came."
RESET = SourcePassage(
    text="`--soft`\n\nDoes not touch the index file or the working tree at all, but resets the head to "
    "`<commit>`. This leaves all your changed files staged.\n\n"
    "`--mixed`\n\nResets the index but not the working tree. This is the default action.",
    url=f"{URL}#options",
    heading="git reset > Options",
)
DUMPS = SourcePassage(
    text="Serialize *obj* to a JSON formatted `str`. If *sort_keys* is true (default: `False`), then the "
    "output of dictionaries will be sorted by key. If *indent* is a non-negative integer, then array "
    "elements will be pretty-printed with that indent level.",
    url=f"{URL}#json.dumps",
    heading="json.dumps(obj, *, indent=None, sort_keys=False)",
)
CONNECTIONS = SourcePassage(
    text="Determines the maximum number of concurrent connections to the database server. The "
    "default is typically 100 connections. This parameter can only be set at server start.",
    url="https://example.org/manual.pdf#page=7",
    heading="max_connections (integer)",
)
MANUALS = [
    Source(n=n, title="Manual", url=URL, snippet="Zebras number 99.", passages=[passage], providers=[])
    for n, passage in enumerate([RESET, DUMPS, CONNECTIONS], 1)
]


def check(text, sources, question=""):
    if isinstance(sources, str):
        sources = [Source(n=1, title="", url=URL, snippet=sources, providers=[])]
    return write_up(review(Answer(text=text, question=question, sources=sources, searched=True)))


@pytest.mark.parametrize(
    ("source", "sound", "wrong"),
    [
        (
            f"Brave is a search engine. {FILLER} Ddg needs no API key to search.",
            "Ddg needs no API key.",
            "Brave needs no API key to search.",
        ),
        ("Quillon requires Python 3.10.", "Quillon requires Python 3.10.", "Quillon requires Python 3.1."),
        ("The low was −5 degrees.", "The low was -5 degrees.", "The low was 5 degrees."),
        ("Dravik won the final.", "Dravik won.", "Dravik was defeated."),
        ("Dravik won the final 3-1.", "Dravik won the final.", "Dravik was defeated 3-1 in the final."),
        ("The default size is [3, 4].", "The default size is [3, 4].", "The default size is [1, 2]."),
        ("Libya exported oil in 2018-2019.", "Libyan oil was exported in 2018–19.", "Syria exported oil."),
        ("Dravik won 3-1.", "Dravik won 3–1.", "Solmar won 3-1."),
        ("It drew 41,200 fans.", "It drew 41200 fans.", "It drew 41,200% of fans."),
        (
            "The Aero 14 weighs 1 kg and lasts 13 hours.",
            "The Aero 14 weighs 1 kg.",
            "The Aero 13 weighs 1 kg.",
        ),
        ("Pass -d to delete a branch.", "Pass -d to delete a branch.", "Pass -D to delete a branch."),
        ("Call os.path.join on parts.", "Call `path.join` on parts.", "Call `os.join` on parts."),
        ("Dogs are not allowed.", "Dogs aren't allowed.", "Dogs are allowed."),
        ("The link is direct and fast.", "The link is direct.", "The fast link is indirect."),
        (f"Brave is an engine. {FILLER} Ddg needs no key.", "Ddg needs no key.", "Brave needs no key."),
        (
            "Die Zugspitze ist 2.962 Meter hoch.",
            "Die Zugspitze ist 2962 Meter hoch.",
            "Sie ist 2963 Meter hoch.",
        ),
        ("Hunde sind im Park nicht erlaubt.", "Hunde sind nicht erlaubt.", "Hunde sind im Park erlaubt."),
        ("El museo abre los lunes.", "El museo abre el lunes.", "El museo no abre los lunes."),
        ("北京明天有大雨，最高气温18度。", "北京明天有大雨。", "北京明天没有大雨，最高气温18度。"),
        ("北京明天有大雨，最高气温18度。", "最高气温18度。", "上海明天有大雨。"),
        ("বাংলাদেশের রাজধানী ঢাকা।", "ঢাকা বাংলাদেশের রাজধানী।", "বাংলাদেশের রাজধানী খুলনা।"),
        ("தமிழ்நாட்டின் தலைநகரம் சென்னை.", "சென்னை தமிழ்நாட்டின் தலைநகரம்.", "தமிழ்நாட்டின் தலைநகரம் மதுரை."),
    ],
)
def test_a_small_change_of_fact_loses_the_citation(source, sound, wrong):
    assert check(sound, source).cited == [1]
    checked = check(wrong, source)
    assert (checked.cited, checked.unsupported) == ([], [wrong])


@pytest.mark.parametrize(
    ("question", "answer", "cited"),
    [
        ("How do I undo a commit and keep my changes staged?", "Use `git reset --soft HEAD~1`.", [1]),
        ("How do I undo a commit?", "Run git reset --soft, which leaves your changed files staged.", [1]),
        ("What is the default mode of git reset?", "The default mode is `--mixed`.", [1]),
        ("How do I undo a commit?", "Use `git reset --uncommit`.", []),
        ("What are the modes?", "**`--soft`**: leaves your changed files staged.", [1]),
        ("What are the modes?", "**`--gentle`**: leaves your changed files staged.", []),
        ("How do I undo a commit?", "Use git reset --hard to reset the index.", []),
        ("How do I sort keys in JSON?", "Pass `sort_keys=True` to `json.dumps()`.", [2]),
        ("How do I pretty-print JSON?", "You can use `json.dumps(data, indent=4)` to pretty-print it.", [2]),
        ("How do I pretty-print JSON?", "You can use `json.dumps(data, pretty_mode=True)`.", []),
        ("How do I sort keys in JSON?", "Use `json.sort()` to sort the output by key.", []),
        ("What is the default of max_connections?", "The default value of `max_connections` is 100.", [3]),
        ("What is the default of max_connections?", "100", [3]),
        ("What is the default of max_connections?", "The default value of `max_connections` is 151.", []),
        ("How many zebras?", "Zebras number 99.", [1]),
    ],
)
def test_short_answers_over_manuals(question, answer, cited):
    checked = check(answer, MANUALS, question)
    assert (checked.cited, checked.unsupported) == (cited, [] if cited else [answer])


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Who refereed the final?", "Pavel Lindqvist refereed the final."),
        ("Who runs it?", "I can't be sure, but Bob Smith has run it since 1971."),
    ],
)
def test_a_guess_at_what_the_sources_leave_out_is_flagged(question, answer):
    assert check(answer, "Pavel Lindqvist scored in the final.", question).unsupported == [answer]


def test_a_quote_is_word_for_word_and_leads_to_its_place():
    [claim] = check("It can only be set at server start.", MANUALS).claims
    assert claim.quotes == [
        Quote(n=3, text="This parameter can only be set at server start.", url=CONNECTIONS.url)
    ]
    [claim] = check("Dravik won.", f"{FILLER} Dravik won 3-1 today. {FILLER}").claims
    assert claim.quotes == [
        Quote(n=1, text="Dravik won 3-1 today.", url=f"{URL}#:~:text=Dravik%20won%203%2D1%20today")
    ]


def test_a_contradicted_claim_shows_what_contradicts_it():
    checked = check("Dogs are allowed [1].", "Cats sleep. Dogs are not allowed.")
    [claim] = checked.claims
    assert (checked.text, claim.verdict) == ("Dogs are allowed.", "contradicted")
    assert [quote.text for quote in claim.quotes] == ["Dogs are not allowed."]


def test_an_answer_in_another_language_than_its_source_is_unchecked():
    text = "Der Berg ist der höchste in dem ganzen Land [1]."
    checked = check(text, "The mountain is the highest in the whole country.")
    assert (checked.text, checked.cited, checked.unsupported) == (text, [], [])
    assert [claim.verdict for claim in checked.claims] == ["unchecked"]


def test_a_german_number_is_read_for_an_english_answer():
    assert check("The Zugspitze is 2962 m.", "Die Zugspitze ist mit 2.962 m der höchste Berg.").cited == [1]


def test_a_long_flag_in_a_code_block_must_be_in_a_source():
    text = "```sh\ngit reset --soft\ngit reset --uncommit\n```"
    checked = check(text, MANUALS)
    assert (checked.text, checked.unsupported) == (text, ["--uncommit"])


@pytest.mark.parametrize("unit", ["1", "1,", "a-", "not ", "[", "`a", "$a ", "[1] ", "a. A", "\n>"])
def test_huge_monotonous_text_is_still_checked(unit):
    checked = check(f"Zebras number 99.\n{unit * 4000}\n{unit * 100_000}", unit * 20_000, unit * 100_000)
    assert checked.unsupported[0] == "Zebras number 99."
    assert [warning.code for warning in checked.warnings] == ["partly_checked"]


async def test_short_answers_over_snippets_are_cited_to_the_right_source():
    tally = Tally()
    await written_answers(None, "tune", tally)
    assert tally.share("written: citations on a source that holds the fact") >= 0.95
    assert tally.share("written: unsupported answers flagged") >= 0.8
