from contextlib import ExitStack, closing

import pytest

from tests.cli.terminal import Terminal


@pytest.fixture
def terminal(home):
    """`terminal("setup")` starts that command on a terminal of its own."""
    with ExitStack() as stack:
        yield lambda *arguments, **env: stack.enter_context(closing(Terminal(home, arguments, env)))


@pytest.fixture
def cli(home):
    """Runs a command off a terminal, and checks what must hold of every command."""

    def run(*arguments, status=0, **options):
        done = home.cli(*arguments, **options)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        assert "\x1b" not in done.stdout + done.stderr
        assert not [line for line in done.stdout.splitlines() if line.endswith(" ")]
        return done

    return run
