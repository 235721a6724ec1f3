from itertools import combinations, product

from sidecar.config.schema import AgentTable, ToolsTable, UserFile
from sidecar.permissions.toolset import resolve_tools
from sidecar.protocol.sessions import Settings
from tests.support.chats import Chat

BOTH = ("web_search", "fetch_url")
SUBSETS = [subset for size in range(3) for subset in combinations(BOTH, size)]
AGENTS = [
    None,
    *(AgentTable(mode="automatic", exclude=exclude) for exclude in SUBSETS),
    *(AgentTable(*choice) for choice in product(["selected", "none"], SUBSETS, SUBSETS)),
]
DEFER_BOTH = '[tools]\ndeferred = ["web_search", "fetch_url"]'


def by_the_five_steps(search, tools, mode, agent, profile):
    """The steps of docs/chat.md, taken word for word."""
    agent = agent or AgentTable()
    if agent.mode == "none" or mode in ("brainstorm", "grammar", "tone"):
        return set()
    permitted = set(BOTH if agent.mode == "automatic" else agent.tools) - set(agent.exclude)
    kept = permitted & set(BOTH if profile is None else profile) if tools else set()
    if search == "on" or mode == "search":
        kept |= permitted & {"web_search"}
    return kept - {"web_search"} if search == "off" else kept


def test_every_combination_follows_the_five_steps():
    modes = ["chat", "search", "brainstorm", "grammar", "tone"]
    for search, tools, mode, agent, profile, deferred, loaded in product(
        ["on", "off", None], [True, False], modes, AGENTS, [None, *SUBSETS], SUBSETS, SUBSETS
    ):
        file = UserFile(agents={"a": agent}, profiles={"p": profile}, tools=ToolsTable(deferred))
        chosen = {"agent": agent and "a", "profile": None if profile is None else "p"}
        toolset = resolve_tools(Settings(search=search, tools=tools, mode=mode, **chosen), file, loaded)
        offered = by_the_five_steps(search, tools, mode, agent, profile)
        promoted = {"web_search"} if search == "on" or mode == "search" else set()
        still_deferred = offered & set(deferred) - set(loaded) - promoted
        assert (set(toolset.listed), set(toolset.deferred)) == (offered - still_deferred, still_deferred)
        assert set(toolset.withheld) == {*BOTH, "search_docs"} - offered  # That one needs [docs].


async def test_search_on_promotes_a_copy_for_its_own_session(home, client, chat):
    home.configure(DEFER_BOTH)
    await chat.set(search="on", tools=False)
    (tool,) = (await chat.begin())["tools"]
    assert (tool["name"], list(tool["inputSchema"]["properties"])) == (
        "web_search",
        ["query", "recency", "site"],
    )
    assert await Chat(client, "b").tools() == (["tool_search"], list(BOTH))


async def test_an_agent_outranks_search_on(searx, home, chat):
    home.add('[agents.careful]\nexclude = ["web_search"]\n[agents.mute]\nmode = "none"')
    for agent, tools in (("careful", ["fetch_url"]), ("mute", [])):
        await chat.set(search="on", agent=agent)
        assert await chat.tools() == (tools, [])
        refusal = await chat.call()
        assert refusal["reason"] == "tool_unavailable"
        assert agent in refusal["text"]
    assert not searx.requests


async def test_tool_search_loads_a_schema_for_its_own_session(home, client, chat):
    home.configure(DEFER_BOTH)
    loaded = await chat.call("tool_search", {"query": "fetch_url"})
    assert '"inputSchema"' in loaded["text"] and "web_search" not in loaded["text"]
    assert await chat.tools() == (["fetch_url", "tool_search"], ["web_search"])
    assert await Chat(client, "b").tools() == (["tool_search"], list(BOTH))


async def test_a_profile_that_has_vanished_gives_no_tools_and_says_why(home, client, chat):
    home.configure('[profiles]\nreading = ["fetch_url"]')
    await chat.set(profile="reading", search="on")
    assert await chat.tools() == (list(BOTH), [])
    home.configure("")
    listing = await client.call("tools/list", sessionId="a")
    assert listing["tools"] == []
    assert '"reading"' in listing["warnings"][0]["message"]
