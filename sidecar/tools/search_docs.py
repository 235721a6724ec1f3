"""`search_docs`: the workspace's installed packages, and the folders under [docs]. Nothing is sent."""

import asyncio
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from sidecar.config.schema import DocsTable
from sidecar.documents.ranking import Prepared
from sidecar.packages.installed import Installed
from sidecar.packages.results import as_entries
from sidecar.permissions.rights import Rights
from sidecar.protocol.caller import Workspace
from sidecar.protocol.chat import Call
from sidecar.protocol.errors import SidecarError
from sidecar.protocol.search import SearchResult
from sidecar.protocol.tools import SEARCH_DOCS, Tool
from sidecar.search.plan import check_query
from sidecar.text import shorten
from sidecar.tools.base import (
    Arguments,
    Failure,
    Invocation,
    ModelTool,
    SearchFindings,
    recorded,
    schema_of,
    text_argument,
)
from sidecar.tools.opening import open_file
from sidecar.tools.reading import with_meaning

_PURPOSE = "Search documentation on this machine, by a name such as httpx.Client or by a task in words."
_MAX_LISTED_CHARS = 500


async def run(invocation: Invocation) -> SearchFindings:
    caller, arguments, rights, services, *_ = invocation
    now = await rights.to_use(SEARCH_DOCS, "net.fetch")
    query, package = (
        check_query(text_argument(arguments, "query")),
        text_argument(arguments, "package").strip(),
    )
    docs, findings = now.config.user.file.docs, SearchFindings(query=query, results=[], outcomes=[])
    folders = [name for name in docs.folders if name == package or not (package and docs.packages)]
    if docs.packages and package not in folders:
        try:
            closeness = partial(services.searcher.closeness, now.config)
            found = await services.packages.search(query, package or None, caller.workspace, closeness)
        except SidecarError as error:
            if not folders:
                raise
            findings = replace(findings, note=error.message if caller.workspace.roots else "")
        else:
            entries = as_entries([*found.by_name, *found.by_words])
            findings = replace(
                findings,
                results=entries.results,
                outcomes=found.outcomes,
                pages=dict(enumerate(entries.pages)),
                # Beside a folder's passages, only a definition keeps its place. The others compete.
                leading=[spot for spot in entries.ranked if not folders or spot[0] < len(found.by_name)],
                note=" ".join(warning.message for warning in found.warnings),
            )
    for name in folders:
        findings = await _with_folder(findings, name, invocation)
    if not any(outcome.status in ("ok", "empty") for outcome in findings.outcomes):
        cause = next((each for each in findings.outcomes if each.reason), None)
        raise SidecarError(
            (cause and cause.reason) or "not_found",
            (cause and cause.message) or findings.note or "There is nothing to search.",
            outcomes=findings.outcomes or None,
        )
    return await with_meaning(findings, now.config, services.searcher) if folders else findings


async def _with_folder(findings: SearchFindings, name: str, invocation: Invocation) -> SearchFindings:
    caller, _, rights, services, *_ = invocation

    async def read_rights() -> Rights:
        """The chat's own choice of engine is about the web."""
        now = await rights.to_use(SEARCH_DOCS, "net.fetch")
        settings = replace(now.settings, provider=name, strategy="single", filters=None)
        return now._replace(settings=settings, policy=replace(now.policy, action="web.search", grants=()))

    now = await read_rights()
    try:
        found = await services.searcher.run(
            await services.searcher.plan(findings.query, now), read_rights, ()
        )
    except SidecarError as error:
        if not error.outcomes:
            raise
        found = SearchResult(results=[], outcomes=error.outcomes)
    pages: dict[int, Prepared] = {}
    for place, result in enumerate(found.results, len(findings.results)):
        with suppress(SidecarError):  # Its snippet is left.
            pages[place] = await open_file(result.url, now.config, services.fetcher, caller)
    return replace(
        findings,
        results=findings.results + found.results,
        outcomes=findings.outcomes + found.outcomes,
        pages={**findings.pages, **pages},
    )


async def what_can_be_searched(docs: DocsTable, workspace: Workspace) -> str:
    """For a model. Empty if there is nothing."""
    packages = await asyncio.to_thread(_packages_in, workspace) if docs.packages else ""
    folders = f"It has the folders {', '.join(docs.folders)}." if docs.folders else ""
    return " ".join(filter(None, [packages, folders]))


async def described(tools: list[Tool], docs: DocsTable, workspace: Workspace) -> list[Tool]:
    """The same tools, with a description of this one that names what it can search now."""
    if TOOL.schema not in tools:
        return tools
    what = await what_can_be_searched(docs, workspace) or "Here it has nothing: no packages are installed."
    return [
        replace(each, description=f"{_PURPOSE} {what}") if each == TOOL.schema else each for each in tools
    ]


def _packages_in(workspace: Workspace) -> str:
    installed = Installed(workspace)
    usable = installed.usable(installed.environments)
    declared = [
        str(each) for each in usable if installed.is_declared(each) and not each.name.startswith("@types/")
    ]
    standard = dict.fromkeys(each.ecosystem.title() for each in usable if each.origin == "standard")
    names = [*(f"{name}'s standard library" for name in standard), *declared]
    listed = shorten(", ".join(names), _MAX_LISTED_CHARS)
    return (
        f"It has every package that this project has installed, at its exact version: {listed}"
        if names
        else ""
    )


def describe(arguments: Arguments) -> Call:
    words = filter(None, [recorded(arguments, "package"), recorded(arguments, "query")])
    return Call(tool=SEARCH_DOCS, query=" ".join(words) or None)


TOOL = ModelTool(
    schema=schema_of(
        SEARCH_DOCS,
        _PURPOSE,
        query={"type": "string", "description": "A name, or what you want to do."},
        package={"type": "string", "description": "Search only this package."},
    ),
    describe=describe,
    run=run,
    failure=lambda error: Failure("NOT SEARCHED.", error),
)
