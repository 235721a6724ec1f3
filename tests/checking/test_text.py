"""The model's text is kept byte for byte, but for vendors' markers and the tags of our own frame."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecar.checking.markers import Rewriter
from tests.checking.helpers import from_place, sources_of

# What a model wrote, and what is shown for it.
REWRITTEN = {
    "【1†L1-L3】": "[1]",
    "【2:0†source】": "[2]",
    "[citation:2]": "[2]",
    "[cite: 1, 2]": "[1][2]",
    "[source_id: 1]": "[1]",
    "[source_url: https://example.org/a]": "[1]",
    "\ue200cite\ue202turn0search1\ue201": "",
    "<untrusted_web_content>": "",
    "</untrusted_attachments>": "",
}
KEPT = [
    "Dravik won", " 3-1", " 99", ".", ". ", " ", "  ", "\n", "\n\n", "\n- ", "\n> ", "\n## ",
    "😀", "**", "[", "<",
    " [1]", "[2]", " [9]", " [1, 2, 3]", " argv[2]", " (Source 2)", "[^1]", "【2】", " $[1]$ ", "| a | b |",
    " `[citation:1]` ", "\n```\n【1†L1】 --now\n```\n", "[source_url: https://elsewhere.example/]", "[cite",
]  # fmt: skip
PIECES = [*REWRITTEN, *KEPT]


def shown(pieces):
    return "".join(REWRITTEN.get(piece, piece) for piece in pieces)


@given(st.lists(st.sampled_from(PIECES)), st.lists(st.integers(0, 300)))
def test_a_stream_is_rewritten_alike_wherever_it_is_cut(pieces, cuts):
    text, cuts = "".join(pieces), sorted(cuts)
    rewriter = Rewriter(sources_of("A page.", url="https://example.org/a"))
    sent = [rewriter.feed(text[start:end]) for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    assert "".join(sent) + rewriter.feed("", is_last=True) == shown(pieces)


@pytest.mark.parametrize("seed", range(3))
async def test_an_answer_is_kept_byte_for_byte(answered, seed):
    choose = random.Random(seed)
    for _ in range(15):
        pieces = ["Well", *choose.choices(PIECES if seed else KEPT, k=40)]
        answer = await answered("".join(pieces))
        assert answer["text"] == shown(pieces)
        assert answer.get("original") == ("".join(pieces) if REWRITTEN.keys() & pieces else None)
        for claim in answer["receipt"]["claims"]:
            assert from_place(answer["text"], claim["start"]).startswith(claim["text"])


async def test_with_no_sources_a_marker_is_the_callers_own_format(chat):
    await chat.begin()
    assert (await chat.end("It is so [citation:1]."))["text"] == "It is so [citation:1]."
