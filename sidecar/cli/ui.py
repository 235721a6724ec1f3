"""Opening the web page."""

import asyncio
from typing import Annotated

import typer

from sidecar.cli.frame import Json, command, open_client, show
from sidecar.cli.terminal import err, out
from sidecar.paths import has_unix_sockets
from sidecar.protocol import methods
from sidecar.protocol.page import OpenPageParams


@command
async def ui(
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=65535, help="The port. Default: the one used last."),
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print its address.")] = False,
    as_json: Json = False,
) -> None:
    """Open the web page, and start the shared daemon if need be."""
    import webbrowser

    async with open_client("shared") as client:
        page = await client.call(methods.PAGE_OPEN, OpenPageParams(port=port))
        show(page, as_json, lambda page: out.print(page.url))
        if no_browser or not await asyncio.to_thread(webbrowser.open, page.url):
            err.print("Open this address in a browser. It works once, within five minutes.")
        if not has_unix_sockets():
            err.print("The page is served for as long as this command runs. Press Ctrl-C to stop.")
            await client.wait_closed()
