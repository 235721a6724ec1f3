"""`sidecar ask` with piped input and files."""

import subprocess

import pytest

from tests.support.daemon import SIDECAR

pytestmark = pytest.mark.usefixtures("shared_daemon")

TRACEBACK = """Traceback (most recent call last):
  File "/home/me/shop/cart.py", line 3, in <module>
    print(total / count)
ZeroDivisionError: division by zero
"""


def given(model):
    return model.bodies[-1]["messages"][-1]["content"]


def test_a_piped_traceback_and_a_file_reach_the_model(home, model, searx):
    (home.path / "cart.py").write_bytes("count = 0  # café\r\n".encode("utf-16"))
    done = home.cli("ask", "why?", "--file", "cart.py", stdin=f"\x1b[31m{TRACEBACK}")
    assert searx.queries == ["python ZeroDivisionError: division by zero"]
    assert f"[1] cart.py\ncount = 0  # café\n\n[2] Piped input\n{TRACEBACK}" in given(model)
    assert "[1] cart.py (attached)" in done.stdout


def test_a_files_language_is_known_whatever_the_case_of_its_name(home, model, searx):
    (home.path / "CART.PY").write_text("count = 0")
    home.cli("ask", "thread-safe?", "--file", "CART.PY")
    assert searx.queries == ["python thread-safe?"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x7fELF" + bytes(64), "binary"),
        (b"x" * 1_000_001, "over the limit"),
        (None, "No such file"),
        (b"\r\n", "is empty"),
    ],
    ids=["binary", "large", "missing", "empty"],
)
def test_a_file_that_cannot_be_attached_is_named(home, model, content, cause):
    if content:
        (home.path / "core").write_bytes(content)
    done = home.cli("ask", "why?", "--file", "core")
    assert (bool(done.returncode), model.requests) == (True, [])
    assert "core" in done.stderr and cause in done.stderr


def test_a_callers_own_input_is_left_to_it(home, model):
    (lines := home.path / "questions").write_text("first\nsecond\n")
    with lines.open("rb", buffering=0) as stdin:
        stdin.read(6)
        subprocess.run([*SIDECAR, "ask", "first"], stdin=stdin, env=home.env, check=True, capture_output=True)
        assert stdin.read() == b"second\n"
