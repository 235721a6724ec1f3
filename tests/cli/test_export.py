"""An exported chat, as a Markdown viewer would show it."""

import pytest
from markdown_it import MarkdownIt

from sidecar.cli.export import as_markdown
from sidecar.protocol.chat import Message, Source
from sidecar.sessions.messages import receipt_of

MARKUP = "<img src=x> ![a](https://example.org/b) *c*"


def shown(question, answer, sources=()):
    receipt = receipt_of([], list(sources), None)
    turn = [
        Message(id="1", role="user", created="", text=question),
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
