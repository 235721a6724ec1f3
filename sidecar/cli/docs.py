"""`sidecar docs`. It should feel like `pydoc`, so this module loads none of the command line's libraries."""

import asyncio
import os
import sys
from pathlib import Path
from typing import TextIO

import msgspec

from sidecar.client.connecting import connect
from sidecar.protocol import methods
from sidecar.protocol.docs import DocsParams, DocsResult
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import Result, nothing_found
from sidecar.text import clean_line, clean_text

_BOLD, _BLUE = 1, 34
_WHOLE_RESULTS = 3  # Of a search by words. The others get a line each.


def run_if_plain(arguments: list[str]) -> bool:
    """False for arguments that need the full parser, such as `--help`."""
    words, package = [word for word in arguments if word != "--json"], None
    if "--package" in words[:-1]:
        package = words.pop((at := words.index("--package")) + 1)
        del words[at]
    if (
        not words
        or any(word.startswith("-") for word in (*words, package or ""))
        or None in (sys.stdout, sys.stderr)
    ):
        return False
    try:
        asyncio.run(look_up(" ".join(words), package, as_json="--json" in arguments))
    except (SidecarError, OSError) as error:
        from sidecar.cli.frame import reported

        sys.exit(reported(error, as_json="--json" in arguments))
    return True


async def look_up(query: str, package: str | None, *, as_json: bool) -> None:
    """It waits for every index, as indexing may end with the command."""
    params = DocsParams(query=query, package=package)
    async with connect(workspace=Path.cwd()) as client:
        found = await client.call(methods.DOCS_SEARCH, params)
        while not found.definitions and (busy := [each for each in found.outcomes if each.indexing]):
            _show_progress(f"{busy[0].progress} Naming a package is quicker.")
            found = await client.call(methods.DOCS_SEARCH, params)
        _show_progress("")
    if as_json:
        _write(msgspec.json.format(msgspec.json.encode(found)) + b"\n")
        return
    for warning in found.warnings:
        _note(f"note: {warning.message}")
    _write(_readable(found).encode(sys.stdout.encoding, "replace"))
    for outcome in found.outcomes:
        _note(f"Searched the {outcome.provider} in {outcome.environment}. {outcome.message or ''}")


def _readable(found: DocsResult) -> str:
    """Where the name was not found, nothing else is shown in full, since it would pass for the answer."""
    is_undefined = any(warning.code == "not_defined" for warning in found.warnings)
    whole = found.definitions or (0 if is_undefined else _WHOLE_RESULTS)
    blocks = [_in_full(result) for result in found.results[:whole]]
    if others := [f"  {clean_line(each.title)}" for each in found.results[whole:]]:
        blocks.append("\n".join([_styled("See also", _BOLD), *others]))
    return "\n\n".join(blocks or [nothing_found(found.outcomes)]) + "\n"


def _in_full(result: Result) -> str:
    """It stays Markdown, unwrapped, so that its code can be copied."""
    heading = f"{_styled(clean_line(result.title), _BOLD)}\n{_styled(clean_line(result.url), _BLUE)}"
    return "\n\n".join([heading, *(clean_text(passage.text) for passage in result.passages or ())])


def _write(output: bytes) -> None:
    sys.stdout.buffer.write(output)
    sys.stdout.buffer.flush()


def _show_progress(text: str) -> None:
    if _is_a_terminal(sys.stderr):
        print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)


def _note(text: str) -> None:
    print(clean_line(text), file=sys.stderr)


def _styled(text: str, code: int) -> str:
    return f"\x1b[{code}m{text}\x1b[0m" if _is_a_terminal(sys.stdout) and not os.getenv("NO_COLOR") else text


def _is_a_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.getenv("TERM", "dumb") != "dumb"
