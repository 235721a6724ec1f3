"""`sidecar read`."""

from pathlib import Path
from typing import Annotated

import typer

from sidecar.cli.frame import Json, absolute, command, open_client, show
from sidecar.cli.terminal import err, out, print_problem
from sidecar.protocol import methods
from sidecar.protocol.tools import ReadParams, ReadResult
from sidecar.text import clean_line, clean_text


@command
async def read(
    url: Annotated[
        str,
        typer.Argument(
            metavar="URL", help="A page, or a file in one of your folders. With #anchor, it starts there."
        ),
    ],
    query: Annotated[str | None, typer.Option(metavar="Q", help="Only the passages that match best.")] = None,
    page: Annotated[int, typer.Option(min=1, metavar="N", help="Which part of a long page.")] = 1,
    as_json: Json = False,
) -> None:
    """Print a web page, a PDF or a text file as Markdown."""
    if "://" not in url and Path(path := absolute(url)).is_file():
        url = Path(path).as_uri()
    async with open_client() as client:
        part = await client.call(methods.URL_READ, ReadParams(url=url, query=query, page=page))
    show(part, as_json, _print_part)


def _print_part(part: ReadResult) -> None:
    """Only the page goes to standard output, unwrapped, so that it can be piped and its code copied."""
    err.print(clean_line(f"{part.title} {part.url}"), style="dim", soft_wrap=True)
    print(clean_text(part.text), file=out.file, flush=True)
    for warning in part.warnings:
        print_problem(warning.message, warning.fix, label="note", style="yellow")
    if part.outline:
        err.print(clean_text(part.outline), style="dim", soft_wrap=True)
    if part.pages > 1:
        more = f" For the next, add --page {part.page + 1}." if part.page < part.pages else ""
        err.print(f"Part {part.page} of {part.pages}.{more}", style="dim")
