"""Hosted servers, which count the limit that a request asks for, and refuse too much in their own words."""

import pytest

from tests.chat.helpers import choose, ending, send, warnings
from tests.support.fake_model import HELLO, says
from tests.support.hosted_models import Metered, error
from tests.support.vendors import Page

OF_THE_ANSWER = [
    (400, "`max_tokens` must be less than or equal to `{most}`, which is less than the `context_window`"),
    (400, "max_tokens is too large: {asked}. This model supports at most {most} completion tokens."),
    (400, "Invalid max_tokens value for qwen3-235b-507, the valid range of max_tokens is [1, {most}]"),
    (402, "This needs more credits, or fewer max_tokens. You asked for {asked}, but can afford {most}."),
    (422, "max_tokens: too large"),
]
OF_THE_WHOLE = [
    (413, "Request too large for `llama-3.3-70b` on tokens a minute: Limit {most}, Requested {total}"),
    (429, "Request too large for gpt-4o on tokens per min (TPM): Limit {most}, Requested {total}."),
    (400, "This model's maximum context length is {most} tokens. However, you requested {total} tokens."),
    (
        400,
        "'max_tokens' or 'max_completion_tokens' is too large. The maximum context length is {most} tokens",
    ),
]
LONG = "The harbour master logs each vessel that comes in on the tide. " * 5


@pytest.fixture
def hosted(run, home, searx):
    server = run(Metered())
    server.listed["/v1/models"] = {"context_length": 128_000}
    home.add(server.toml())
    return server


def limits(server):
    return [body["max_tokens"] for body in server.bodies]


@pytest.mark.parametrize("refuses", OF_THE_ANSWER)
async def test_a_refused_limit_is_lowered_and_the_ceiling_is_remembered(hosted, client, refuses):
    hosted.most_in_an_answer, hosted.refuses = 3000, refuses
    assert [(await send(client, tools=False))["text"] for _ in range(2)] == [HELLO, HELLO]
    lowered = 3000 if "{most}" in refuses[1] else 2048
    assert limits(hosted) == [4096, lowered, lowered]
    await client.call("model/test")
    assert limits(hosted)[3] == 16


@pytest.mark.parametrize("refuses", OF_THE_WHOLE)
async def test_a_limit_on_the_whole_request_becomes_the_window(hosted, client, refuses):
    hosted.most_in_all, hosted.refuses = 3000, refuses
    assert [(await send(client, tools=False))["text"] for _ in range(2)] == [HELLO, HELLO]
    assert [2500 < limit < 3000 for limit in limits(hosted)] == [False, True, True]


@pytest.mark.parametrize("mode", ["search", "chat"])
async def test_what_was_found_is_fitted_to_a_window_that_a_refusal_shows(hosted, searx, client, mode):
    hosted.most_in_all, hosted.refuses = 1500, OF_THE_WHOLE[0]
    searx.results = [Page(f"Tides {n}", f"https://example.org/{n}", f"{n} {LONG}") for n in range(8)]
    await choose(client, mode=mode)
    attachments = [{"kind": "text", "text": f"Our log:\n{LONG}" * (40 if mode == "search" else 1)}]
    answer = await client.call("chat/send", sessionId="s", text="When is high tide?", attachments=attachments)
    given, sources = hosted.bodies[-1]["messages"][-1]["content"], answer["receipt"]["sources"]
    assert (answer["status"], len(searx.requests)) == ("answered", 1)
    assert [source["n"] for source in sources] == list(range(1, len(sources) + 1))
    assert 0 < given.count("https://example.org/") == len(sources) - 1 < 8
    assert warnings(answer).count("attachment_cut") == (mode == "search")


async def test_a_ceiling_is_tried_again_once_it_has_cut_an_answer(hosted, client):
    hosted.most_in_an_answer, hosted.refuses = 300, OF_THE_ANSWER[3]
    await send(client, tools=False)
    hosted.most_in_an_answer = 10**6
    hosted.script(says("It goes on", finish_reason="length"))
    for _ in range(2):
        await send(client)
    assert limits(hosted) == [4096, 300, 300, 4096]


@pytest.mark.parametrize(
    ("path", "entry", "setting", "is_whole"),
    [
        ("/v1/models", {"context_length": 128_000}, "", True),
        ("/v1/models", {"context_window": 128_000}, "", True),
        ("/v1/models", {"max_model_len": 128_000}, "", True),
        ("/api/v0/models", {"loaded_context_length": 128_000}, "", True),
        ("/api/v0/models", {"max_context_length": 128_000}, "", False),
        ("/v1/models", {"context_length": "large"}, "", False),
        ("/v1/models", {"context_length": 128_000}, "context = 4096", False),
        ("/v1/models", {"context_length": 4096}, "context = 128000", False),
        ("/v1/models", {}, "context = 128000", True),
    ],
)
async def test_the_window_is_the_servers_unless_less_is_set(
    home, hosted, client, path, entry, setting, is_whole
):
    hosted.listed = {path: entry}
    home.add(setting)
    attachments = [{"kind": "text", "text": LONG * 100}]
    answer = await client.call("chat/send", sessionId="s", text="Summarise", attachments=attachments)
    assert ("attachment_cut" not in warnings(answer)) == is_whole


@pytest.mark.parametrize(
    ("refusal", "advice"),
    [
        (error("Insufficient credits.", 402), "Add credit"),
        (error("Rate limit reached on tokens per minute (TPM): Limit 5000, Used 4747", 429), "Wait"),
        (error("Request Entity Too Large", 413), "--context"),
        (error("Country, region, or territory not supported", 403), "use another model"),
        (error("Forbidden", 403), "--login"),
        (error("The model has been decommissioned.", 400), "refused again"),
    ],
)
async def test_a_refusals_advice_fits_its_cause(hosted, client, refusal, advice):
    hosted.refusal = lambda body: refusal
    answer = await send(client)
    assert (ending(answer)[0], advice in answer["fix"]) == ("failed", True)
    assert len(hosted.bodies) == (6 if refusal.status == 413 else 1)
