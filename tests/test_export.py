"""An exported chat, and the end of an answer over /v1, as a Markdown viewer would show it."""

import re

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from sidecar.export import as_markdown, search_as_markdown
from sidecar.protocol.attachments import Attachment
from sidecar.protocol.chat import Message, Source, TurnConfig
from sidecar.protocol.search import Outcome, Result, SearchResult
from sidecar.protocol.sessions import Settings
from sidecar.server.http.footer import footer
from sidecar.sessions.messages import receipt_of
from tests.support import cited

MARKUP = "<img src=x> ![a](https://example.org/b) *c*"


def shown(question, answer, sources=(), attachments=()):
    receipt = receipt_of([], list(sources), None)
    turn = [
        Message(id="1", role="user", created="", text=question, attachments=attachments),
        Message(id="2", role="assistant", created="", text=answer, status="answered", receipt=receipt),
    ]
    return MarkdownIt().render(as_markdown(question, turn * 2))


def test_an_answer_keeps_its_markdown_and_all_else_stays_text():
    source = Source(n=1, title=MARKUP, url="https://example.org/a_(b)", snippet="", providers=["home"])
    html = shown(MARKUP, "It is **six** [1], in `<b>`.", [source])
    assert "It is <strong>six</strong> [1], in <code>&lt;b&gt;</code>." in html
    assert '<li>[1] <a href="https://example.org/a_%28b%29">&lt;img src=x&gt; ![a]' in html
    assert ("<img" in html, "<em>" in html) == (False, False)


@pytest.mark.parametrize("answer", [MARKUP, "See ![a](https://example.org/b)", "```python\nprint(1"])
def test_an_answer_neither_loads_anything_nor_swallows_the_next_turn(answer):
    html = shown("Why?\n```", answer)
    assert ("<img" in html, html.count("<h2>You</h2>")) == (False, 2)


def test_attachments_are_shown_as_code_and_cited_with_no_link():
    code = Attachment(kind="selection", text=f"```\n{MARKUP}", name="<img>.py", language="python")
    odd = Attachment(kind="file", text="a", language="x\n<img src=x>")
    source = Source(n=1, title="Selection in a.py", url="attachment:1", snippet="", providers=[])
    html = shown("Why?", "Because [1].", [source], (code, odd))
    assert 'Selection in &lt;img&gt;.py</p>\n<pre><code class="language-python">```\n&lt;img src=x' in html
    assert "<li>[1] Selection in a.py (attached)</li>" in html
    assert "<img" not in html


def test_a_fix_keeps_its_command_and_nothing_else_as_markup():
    fix = f"Run `sidecar allow a_b`. {MARKUP} `"
    failed = Message(id="2", role="assistant", created="", text="No.", status="refused", fix=fix)
    html = MarkdownIt().render(as_markdown("Why?", [failed]))
    assert "Fix: Run <code>sidecar allow a_b</code>. &lt;img src=x&gt; ![a]" in html


def test_a_search_shows_its_results_as_text_and_what_became_of_each_provider():
    result = Result(title=MARKUP, url="https://example.org/a", snippet=f"- {MARKUP}", providers=["home"])
    outcomes = [
        Outcome(provider="home", status="ok", sent=True, cached=True),
        Outcome(provider="work", status="failed", sent=True, cached=False, message="It is down."),
    ]
    html = MarkdownIt().render(search_as_markdown(MARKUP, SearchResult(results=[result], outcomes=outcomes)))
    assert '1. <a href="https://example.org/a">&lt;img' in html
    assert "<li>home answered (cached).</li>\n<li>work failed. It is down.</li>" in html
    assert ("<img" in html, "<em>" in html) == (False, False)


@pytest.mark.parametrize(
    "text", ["```py\nx = 1", "````\n```\nx\n```", "~~~\n```", "- a\n  ```\n  x", "```\nx\n```"]
)
def test_the_sources_never_fall_inside_a_fence_that_was_left_open(text):
    answer = replace(cited.ANSWER, text=text)
    for markdown in (as_markdown("Why?", [answer]), text + footer(answer)):
        assert f'<a href="{cited.FERRY}">Ferry</a>' in MarkdownIt().render(markdown)


def test_each_standing_is_told_in_words_with_a_link_to_its_passage():
    exported, ending = (
        MarkdownIt().render(each) for each in (as_markdown("", [cited.ANSWER]), footer(cited.ANSWER))
    )
    for words in [
        "✓ Verified: ",
        "Cited: ",
        "Found by Sidecar: ",
        "Cited, but the closest passage is in [2]: Bikes cost nothing.",
        "Cited, but no passage was found: The view is lovely.",
        "Not in the sources: --lunar, 5, in",
        "A source seems to contradict: “Dogs are welcome.”</p>\n<p>[1] “Dogs are not allowed",
        f'href="{cited.CAFE.url}"',
        cited.WARNING.message,
        "Not searched: “dogs”",
        "status 404",
    ]:
        assert (words in exported, words in ending) == (True, True), words
    assert cited.TEXT in as_markdown("", [cited.ANSWER])
    assert "“The ferry leaves at noon.”" in exported


@pytest.mark.parametrize("title", ["[new] a[0]", "$5 or $x$", "[a](b) ![c] [[d]] [*e*] ]", "\\(x\\)"])
def test_a_footer_has_nothing_that_a_front_end_would_set_as_maths(title):
    source = Source(n=1, title=title, url="https://example.org/", snippet="", providers=[])
    ending = footer(replace(cited.ANSWER, receipt=receipt_of([], [source], None)))
    # Open WebUI's delimiters, once escaped backslashes and dollars are out of the way.
    assert not re.search(r"\\\[.*\\\]|\\\(.*\\\)|\$.*\$", re.sub(r"\\[\\$]", "", ending))
    assert f'[1] <a href="https://example.org/">{title}</a>' in MarkdownIt().render(ending)


def test_a_corrected_text_is_not_read_as_markdown():
    config = TurnConfig(settings=Settings(mode="grammar"), tools=[], deferred=[])
    answer = replace(cited.ANSWER, text="It is 2*3*4.", config=config, receipt=None)
    assert "<p>It is 2*3*4.</p>" in MarkdownIt().render(as_markdown("", [answer]))
