"""Only hard evidence is flagged: a flag, identifier, number or version that no source holds."""

import pytest

from tests.checking.helpers import check, missing

FACTS = (
    "The final drew 41,200 spectators. A ticket costs $12.50. The city has 1,532,000 inhabitants. "
    "Ferries leave at 09:00 and 17:30 on three days a week. The timeout is 2 hours. "
    "It was released on 2024-03-05 as version 3.11.2. Growth was 5 per cent in 2018-2019. "
    "The buffer is 64MB. Twenty-six boats sail. Die Zugspitze ist 2.962 Meter hoch. 人口约2189万。"
)
MANUAL = (
    "json.dumps(obj, indent=None, sort_keys=False)\n: Serialize obj to a JSON formatted `str`.\n\n"
    "`git reset --soft` moves `HEAD`. Use `git branch -d`, `git checkout`, `rm -r -f` or `--[no-]verify`. "
    "Set `work_mem` for each `SELECT`."
)


@pytest.mark.parametrize(
    "sound",
    [
        "41200 came.", "Some 41 200 came.", "About 41,000 came.", "It has 1.5 million people.",
        "It costs $12.5.", "They go at 9 am and 5:30 pm, on 3 days.", "There are 26 boats.", "It is 64 MB.",
        "Python 3.11 came on March 5, 2024.", "Growth was 5% in 2018–19.", "Growth was 0.05.",
        "It is 2,962 m (9,718 ft) high.", "It has 21.89 million people.", "৪১২০০ জন এসেছিল।",
        "The timeout is 120 minutes.", "4 tickets cost $50.", "It is 41,200 + 26 = 41,226 in all.",
        "### Step 7: Buy", "7. Go.\n8. Pay.", "| # | Boats |\n|---|---|\n| 7 | 26 |", "First (7) go.",
        "Sorting [38, 27] is quick.", "It is $x = 42$.", "\\begin{align}\nT(n) &= 44 n\n\\end{align}",
        "See [the page](https://example.org/77).", "It runs on x86.",
    ],
)  # fmt: skip
def test_a_number_is_found_however_it_is_written(sound):
    assert missing(sound, FACTS, question="What do 4 tickets cost?") == []


@pytest.mark.parametrize(
    ("wrong", "word"),
    [
        ("41,300 came.", "41,300"), ("It has 2.5 million people.", "2.5"), ("It came in 2023.", "2023"),
        ("It needs Python 3.1.", "3.1"), ("It is version 3.11.3.", "3.11.3"), ("It is 128MB.", "128"),
        ("It is `256`.", "256"), ("The default is `size=256`.", "256"), ("气温是25度。", "25"),
    ],
)  # fmt: skip
def test_another_number_is_named(wrong, word):
    assert missing(wrong, FACTS, "Its `size`.") == [word]


@pytest.mark.parametrize(
    "form",
    [
        "**It costs {}.**", "**Price {}:** cheap", "It costs {}:", "## It has {} seats", "Is it {}?",
        "| Seats |\n|---|\n| {} |", "| {} seats |\n|---|", "> - I could not find it, but it is {} [1].",
        "Hope that {} helps!",
    ],
)  # fmt: skip
def test_no_kind_of_sentence_escapes(form):
    assert missing(form.format(88), FACTS) == ["88"]


@pytest.mark.parametrize(
    "sound",
    [
        "Use `json.dumps(data, indent=4)`.", "Write `text = json.dumps(cfg)` to `out.json`.",
        "Run `git reset --soft HEAD~2`.", "Run `git checkout my-branch` or `git branch -d topic`.",
        "Run `rm -rf build/`.", "Pass `--no-verify`.", "It gives `None` or a `dict`.",
        "Try `SELECT name FROM users`.",
        "```python\nreport = {}\ndef save(x): ...\n```\n\n`save()` stores the `report`.",
    ],
)  # fmt: skip
def test_an_example_may_have_names_of_its_own(sound):
    assert missing(sound, MANUAL, "SELECT a FROM b") == []


@pytest.mark.parametrize(
    ("wrong", "word"),
    [
        ("Use `json.dumps(data, pretty=True)`.", "pretty"), ("Call `json.prettify()`.", "prettify"),
        ("Run `git reset --uncommit`.", "--uncommit"), ("Run git reset --uncommit.", "--uncommit"),
        ("Pass `-D`.", "-D"), ("Run `git undo`.", "undo"), ("Set work_memory.", "work_memory"),
        ("Set `work_memory = 4`.", "work_memory"), ("Add `NOWAIT`.", "NOWAIT"),
        ("Run `git reset-all`.", "reset-all"), ("Pass `indent='wide'`.", "wide"),
        ("```sh\ngit reset --soft\ngit reset --uncommit\n```", "--uncommit"),
        ("```python\njson.dumps(x, pretty=True)\n```\n\nPass `pretty`.", "pretty"),
    ],
)  # fmt: skip
def test_an_invented_name_is_named(wrong, word):
    [claim] = [claim for claim in check(wrong, MANUAL) if claim.verdict == "unsupported"]
    assert claim.missing == [word]
    assert word in claim.text


def test_the_question_and_the_earlier_chat_count():
    text = "Your `retry_limit` of 77 suits `--fast`."
    assert missing(text, MANUAL) == ["retry_limit", "77", "--fast"]
    assert missing(text, MANUAL, question="Is retry_limit 77 good?", background="Pass --fast.") == []


def test_advice_on_an_attachment_may_bring_in_what_the_model_knows():
    log = "12:00:01 INFO starting worker on port 8080\n12:00:09 ERROR connection refused"
    advice = "PostgreSQL usually listens on 5432, so try `pg_isready`. It raises `OSError` on line 2 [1]."
    assert missing(advice, log, is_from_memory=True) == []
    misreading = "The worker starts on port 9090. It calls `warm_up` [1]."
    assert missing(misreading, log, is_from_memory=True) == ["9090", "warm_up"]
