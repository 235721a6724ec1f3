"""The tools. Their schemas never vary: a model neither sees nor picks the provider."""

from collections.abc import Iterable

from sidecar.protocol.tools import FETCH_URL, TOOL_SEARCH, WEB_SEARCH, Tool


def _tool(name: str, description: str, argument: str, meaning: str) -> Tool:
    schema = {
        "type": "object",
        "properties": {argument: {"type": "string", "description": meaning}},
        "required": [argument],
    }
    return Tool(name=name, description=description, input_schema=schema)


TOOLS: dict[str, Tool] = {
    WEB_SEARCH: _tool(
        WEB_SEARCH,
        "Search the web for current or specific facts. Returns numbered results with title, URL and snippet.",
        "query",
        "What to search for, in words that stand alone.",
    ),
    FETCH_URL: _tool(FETCH_URL, "Read one web page as text.", "url", "The page's http or https address."),
}


def tool_search(deferred: Iterable[str]) -> Tool:
    return _tool(
        TOOL_SEARCH,
        f"Load the schema of a tool before you call it. These can be loaded: {', '.join(deferred)}.",
        "query",
        "A tool's name, or words for what it does.",
    )


def matching_tools(query: str, names: list[str]) -> list[str]:
    """Those that the query names, or else describes. With so few tools, a miss gives them all."""
    query = query.lower()
    words = [word for word in query.split() if len(word) > 3]
    named = [name for name in names if name in query]
    described = [
        name for name in names if any(word in f"{name} {TOOLS[name].description}".lower() for word in words)
    ]
    return named or described or names
