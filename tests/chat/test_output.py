"""Telling a model's answer from its thinking and its calls, however the text is cut into pieces."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sidecar.models.output import Output

CALL = '{"name": "web_search", "arguments": {"query": "tides"}}'
KEPT = [
    "Qwen wraps a call in <tool_call> and a closing tag.",
    f"Like this:\n```\n<tool_call>{CALL}</tool_call>\n```\nThat is all.",
    'It writes <tool_call>{"name": "get_time", "arguments": {}}</tool_call> and stops.',
    '{"name": "my-app", "version": "1.0.0"}',
    "The tag </think> ends the thinking.",
    "Strip `</think>` first.",
    "Thinking goes between <think> and\n</think>.",
    "a[1] < b[/2",
]
# What was written; the answer, the thinking and the queries in it.
SEPARATED = [
    ("<think>Hm.</think>\n\nSix.", "Six.", "Hm.", []),
    ("[THINK]Hm.[/THINK]Six.", "Six.", "Hm.", []),
    ("Hm, six.\n</think>\n\nSix.", "Six.", "Hm, six.\n", []),
    ("Hm, six. </think>Six.", "Six.", "Hm, six. ", []),
    ("<think>\n\n</think>\n\nSix.", "Six.", "", []),
    ("<think>It never ends", "", "It never ends", []),
    (f"Let me look.\n<tool_call>\n{CALL}\n</tool_call>", "Let me look.\n", "", ["tides"]),
    (f"<tool_call>[{CALL}, {CALL}]</tool_call>", "", "", ["tides", "tides"]),
    (CALL, "", "", ["tides"]),
]


def read(pieces):
    shown, thoughts = [], []

    def think(thought):
        if thought.retracts:
            shown.clear()
        thoughts.append(thought.text)

    output = Output(shown.append, think, tools=["web_search"])
    for piece in pieces:
        output.add(piece)
    text, calls = output.finish()
    assert "".join(shown) == text
    return text, "".join(thoughts), [call.arguments["query"] for call in calls]


@pytest.mark.parametrize("case", [*SEPARATED, *((text, text, "", []) for text in KEPT)])
@settings(max_examples=15)
@given(cuts=st.sets(st.integers(0, 120)))
def test_answer_thinking_and_calls_are_told_apart(case, cuts):
    written, *expected = case
    edges = [0, *sorted(cuts), len(written) + 120]
    assert read(written[start:end] for start, end in pairwise(edges)) == tuple(expected)
    assert read(written) == tuple(expected)
