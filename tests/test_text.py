import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecar.text import clean_line, clean_text


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("a\x1b[31mb\x1b[0m", "ab"),
        ("a\x1b]8;;https://evil.test\x07b\x1b]8;;\x1b\\", "ab"),
        ("a\x1b]0;title never closed", "a0;title never closed"),
        ("a\x9b2Jb\x00\x08", "ab"),
        ("gpj.\u202eexe\u2066", "gpj.exe"),
        ("a\U000e0041\U000e007f\u200b\ufeffb", "ab"),
        (" a\r\n\tb\u2028c\x85d ", "a b c d"),
        ("می\u200cخواهم 👩\u200d💻 ❤\ufe0f", "می\u200cخواهم 👩\u200d💻 ❤\ufe0f"),
    ],
    ids=ascii,
)
def test_a_line_keeps_only_what_can_be_seen(text, clean):
    assert clean_line(text) == clean


def test_text_keeps_its_lines_and_indentation():
    assert clean_text("a\r\n\tb\x1b[1m\rc\u2029") == "a\n\tb\nc\n"


@given(st.text(st.characters() | st.sampled_from("\x1b[]\\\x07\x9b\x9d\n0m")), st.integers(1, 20))
def test_any_text_gives_one_short_line_without_controls(text, limit):
    line = clean_line(text, limit)
    assert len(line) <= limit
    assert not {unicodedata.category(character) for character in line} & {"Cc", "Cs", "Zl", "Zp"}
    assert clean_line(line, limit) == line
