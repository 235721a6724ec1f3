"""What every command shares: a client, `--json`, and how a failure is shown."""

import asyncio
import functools
import os
import sys
from collections.abc import Callable, Coroutine
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from typing import Annotated, Any, ParamSpec, TypeVar

import msgspec
import typer

from sidecar.cli.terminal import err, print_problem
from sidecar.client.connecting import Which, connect
from sidecar.client.rpc import Asker, Client
from sidecar.protocol.errors import SidecarError

P = ParamSpec("P")
T = TypeVar("T")

# A command's parameter for it must be called `as_json`.
Json = Annotated[bool, typer.Option("--json", help="Print the result or the error as JSON.")]

FAILED, BAD_USAGE, INTERRUPTED = 1, 2, 130


def command(run: Callable[P, Coroutine[Any, Any, None]]) -> Callable[P, None]:
    """Make an async function a command, whose failure becomes a message and an exit status."""

    @functools.wraps(run)
    def invoke(*args: P.args, **kwargs: P.kwargs) -> None:
        try:
            asyncio.run(run(*args, **kwargs))
        except KeyboardInterrupt:
            if err.is_terminal:
                err.print()
            raise typer.Exit(INTERRUPTED) from None
        except (OSError, SidecarError) as error:
            raise typer.Exit(reported(error, as_json=bool(kwargs.get("as_json")))) from None

    return invoke


def reported(error: OSError | SidecarError, *, as_json: bool) -> int:
    """Shows a failure, and returns the exit status for it."""
    if isinstance(error, OSError):
        if not isinstance(error, BrokenPipeError):  # Or else the reader has all that it wants.
            print_problem(f"{error.filename or 'Input or output'}: {error.strerror or error}.", None)
        # What could not be written is still buffered, and would fail again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    if as_json:
        print_json({"error": error.to_wire()})
    else:
        print_problem(error.message, error.fix)
    return BAD_USAGE if error.reason == "invalid_params" else FAILED


def open_client(daemon: Which = "any", *, ask: Asker | None = None) -> AbstractAsyncContextManager[Client]:
    """The working folder is the workspace."""
    return connect(daemon, workspace=Path(absolute(".")), ask=ask)


def passes_on(context: typer.Context, as_json: bool) -> bool:
    """Whether a group's subcommand is to run. A `--json` before its name counts as its own."""
    if context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"as_json": as_json}}
    return bool(context.invoked_subcommand)


def show(result: T, as_json: bool, readable: Callable[[T], None]) -> None:
    if as_json:
        print_json(result)
    else:
        readable(result)


def print_json(value: object) -> None:
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(value)) + b"\n")
    sys.stdout.buffer.flush()


def absolute(path: Path | str) -> str:
    try:
        return os.path.realpath(os.path.expanduser(path))  # noqa: PTH111 - pathlib's raises for `~nobody-known`
    except FileNotFoundError:
        raise SidecarError(
            "not_found", "The current folder no longer exists.", "Change to another folder."
        ) from None
    except ValueError:
        raise SidecarError("invalid_params", "That is not a path.", "Check it for odd characters.") from None


def group(summary: str) -> typer.Typer:
    """Subcommands, under a command that does something of its own when none is named."""
    return typer.Typer(help=summary, invoke_without_command=True, rich_markup_mode=None)
