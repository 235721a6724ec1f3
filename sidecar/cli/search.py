"""`sidecar search`, and the options of `sidecar docs`."""

import os
import shlex
from typing import Annotated

import typer
from rich.padding import Padding
from rich.style import Style
from rich.text import Text

from sidecar.cli.docs import look_up
from sidecar.cli.frame import Json, absolute, command, open_client, show
from sidecar.cli.providers import probe_with_progress
from sidecar.cli.setup import add_engine
from sidecar.cli.terminal import confirm, err, is_interactive, out, print_folded, print_problem, waiting
from sidecar.client.rpc import Client
from sidecar.protocol import methods
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.providers import ProbeParams
from sidecar.protocol.search import (
    DEFAULT_COUNT,
    Draft,
    Outcome,
    SearchParams,
    SearchResult,
    Strategy,
    nothing_found,
)
from sidecar.text import clean_line

_TOO_LATE = "not reached before the deadline"
_ENGINE_HELP = "A saved provider, `duckduckgo`, a SearXNG URL, or a folder. Nothing is saved."


@command
async def docs(
    query: Annotated[
        list[str], typer.Argument(metavar="QUERY", help="A name, such as httpx.Client, or a task in words.")
    ],
    package: Annotated[str | None, typer.Option(metavar="NAME", help="Search only this package.")] = None,
    as_json: Json = False,
) -> None:
    """Look in the packages that this project has installed."""
    await look_up(" ".join(query), package, as_json=as_json)


@command
async def search(
    query: Annotated[list[str], typer.Argument(metavar="QUERY", help="Quoting it is optional.")],
    engine: Annotated[str | None, typer.Option(metavar="E", help=_ENGINE_HELP)] = None,
    strategy: Annotated[Strategy | None, typer.Option(help="How to use several providers.")] = None,
    count: Annotated[
        int, typer.Option(metavar="N", min=1, max=20, help="At most N results.")
    ] = DEFAULT_COUNT,
    as_json: Json = False,
) -> None:
    """Search with your own engines."""
    async with open_client() as client:
        provider, draft = (None, None) if engine is None else await engine_named(engine, client)
        params = SearchParams(
            query=" ".join(query), provider=provider, draft=draft, strategy=strategy, count=count
        )
        try:
            found = await _query(client, params)
        except SidecarError as error:
            if as_json:
                raise
            if error.reason != "not_configured":
                raise _with_outcomes_shown(error) from None
            if not (is_interactive() and await confirm(f"{error.message} Set one up now?", default=True)):
                raise _with_examples(error, params.query) from None
            await add_engine(client)
            found = await _query(client, params)
    show(found, as_json, _print_results)
    for outcome in found.outcomes:
        if outcome.vectors and not (as_json or params.draft):  # The work may end with this command.
            finish = f"To finish that now, run `sidecar providers test {outcome.provider}`."
            err.print(clean_line(f"{outcome.vectors} {finish}"), style="dim")


async def _query(client: Client, params: SearchParams) -> SearchResult:
    """Waits for a folder's index unless another provider answered, as indexing may end with the command."""
    found = await _query_once(client, params)
    unfinished = [outcome for outcome in found.outcomes if outcome.indexing]
    if not unfinished or any(outcome.status == "ok" and not outcome.indexing for outcome in found.outcomes):
        return found
    for outcome in unfinished:
        folder = ProbeParams(draft=params.draft) if params.draft else ProbeParams(name=outcome.provider)
        await probe_with_progress(client, folder)
    return await _query_once(client, params)


async def _query_once(client: Client, params: SearchParams) -> SearchResult:
    try:
        with waiting("Searching"):
            return await client.call(methods.SEARCH_QUERY, params)
    except SidecarError as error:
        if error.reason == "bad_key" and params.draft and params.draft.base_url:
            url = shlex.quote(params.draft.base_url)
            error.fix = f"Save it with its login: sidecar providers add NAME --url {url} --login"
        raise


async def engine_named(engine: str, client: Client) -> tuple[str | None, Draft | None]:
    if "://" in engine:
        return None, Draft(kind="self_hosted", base_url=engine)
    if "/" not in engine:
        saved = [provider.name for provider in (await client.call(methods.PROVIDER_LIST)).providers]
        if engine in saved:
            return engine, None
    if engine.lower() == "duckduckgo":
        return None, Draft(kind="scrape", vendor="duckduckgo")
    if engine and os.path.isdir(absolute(engine)):  # noqa: PTH112 - pathlib's raises for a long name
        return None, Draft(kind="folder", path=absolute(engine))
    raise SidecarError(
        "invalid_params",
        f'"{engine}" is not a saved provider or a folder.',
        "Give a name from `sidecar providers`, a folder, `duckduckgo`, or a URL that starts with https://.",
    )


def _with_examples(error: SidecarError, query: str) -> SidecarError:
    commands = [
        "sidecar providers add home --url https://searx.example.org",
        "sidecar providers add brave && sidecar login brave",
        f"sidecar search {shlex.quote(query)} --engine duckduckgo",
    ]
    return SidecarError(
        error.reason, error.message, "\n  ".join([f"{error.fix} Or paste one of these:", *commands])
    )


def _with_outcomes_shown(error: SidecarError) -> SidecarError:
    """Several causes read better as a list than as one message."""
    if len(error.outcomes or ()) < 2:
        return error
    _print_outcomes(error.outcomes or [], unasked=_TOO_LATE)
    return SidecarError(error.reason, "No provider answered.")


def _print_results(found: SearchResult) -> None:
    merged = sum(outcome.status == "ok" for outcome in found.outcomes) > 1
    for number, result in enumerate(found.results, 1):
        notes = [
            *([result.published[:10]] if result.published else []),
            *(result.providers if merged else []),
        ]
        title = Text.assemble(f"{number:>2}. ", (result.title, Style(bold=True, link=result.url)))
        out.print(title.append(f"  {', '.join(notes)}", "dim") if notes else title)
        out.print(Text.assemble("    ", (result.url, Style(color="blue", link=result.url))))
        if result.snippet:
            print_folded(Padding.indent(Text(result.snippet), 4))
        out.print()
    if not found.results:
        out.print(nothing_found(found.outcomes))
    _print_outcomes(found.outcomes, unasked="not needed" if found.results else _TOO_LATE)


def _print_outcomes(outcomes: list[Outcome], *, unasked: str) -> None:
    for outcome in outcomes:
        if outcome.reason:
            label = f"{outcome.provider} {outcome.status}"
            print_problem(outcome.message or outcome.reason, outcome.fix, label=label, style="yellow")
        else:
            words = unasked if outcome.status == "skipped" else _describe(outcome)
            if outcome.ignored_filters:
                words += f", ignoring the filters {', '.join(outcome.ignored_filters)}"
            err.print(clean_line(f"{outcome.provider}: {words}"), style="dim")
            if outcome.message:
                err.print(clean_line(f"{outcome.message} {outcome.fix or ''}"), style="yellow")


def _describe(outcome: Outcome) -> str:
    if outcome.status == "cancelled":
        return "stopped, as another answered first"
    if outcome.indexing:
        return "searched only what is indexed so far"
    what = "answered" if outcome.status == "ok" else "found nothing"
    return f"{what} from the cache" if outcome.cached else f"{what} in {outcome.ms} ms"
