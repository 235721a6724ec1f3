"""The guards that every request has."""

import asyncio
import gzip
import ssl
import zlib
from contextlib import aclosing

import pytest
import trustme

from sidecar.net.errors import NotSentError
from sidecar.net.http import Http
from sidecar.net.message import HttpRequest
from sidecar.protocol.errors import SidecarError
from tests.support.http_server import HANG_UP, RESET, LoopbackServer, Reply, redirect

LIMIT = 2**16


@pytest.fixture
def server(run):
    return run(LoopbackServer(lambda request: Reply(200, b"fine")))


@pytest.fixture
async def get(server):
    async with aclosing(Http()) as http:
        yield lambda before_sending=None, **fields: http.send(
            HttpRequest(**{"url": server.url} | fields), max_bytes=LIMIT, before_sending=before_sending
        )


def coded(body, coding):
    return Reply(200, body, {"Content-Encoding": coding})


async def test_a_query_arrives_as_it_was_written(server, get):
    params = {"q": "a+b & c=d %41 %zz #é/? ;"}
    await get(url=f"{server.url}/sub%20path", params=params)
    assert (server.requests[0].path, server.requests[0].params) == ("/sub%20path", params)


async def test_an_address_keeps_its_escapes(server, get):
    await get(url=f"{server.url}/a%2Fb/é?signature=x%2Fy%3A%7E")
    assert server.requests[0].target == "/a%2Fb/%C3%A9?signature=x%2Fy%3A%7E"


@pytest.mark.parametrize("value", ["é", "a\r\nb: c"])
async def test_a_header_that_cannot_be_written_means_that_nothing_was_sent(server, get, value):
    with pytest.raises(NotSentError, match="not valid HTTP"):
        await get(headers={"X-Key": value})
    assert server.connections_opened == 0


async def test_no_redirect_is_followed_and_no_cookie_is_kept(server, get):
    server.script(redirect("/elsewhere"), Reply(200, headers={"Set-Cookie": "id=1", "Policy": "x" * 20_000}))
    assert [(await get()).status for _ in range(3)] == [302, 200, 200]
    assert not any("cookie" in request.headers for request in server.requests)
    assert server.connections_opened == 1


@pytest.mark.parametrize(
    "reply",
    [
        coded(gzip.compress(b"fine"), "gzip"),
        coded(zlib.compress(b"fine"), "deflate"),
        coded(b"fine", "none"),
        coded(b"fine", "UTF-8"),
        coded(gzip.compress(b"fine"), "utf-8, gzip"),
    ],
)
async def test_a_compressed_reply_is_read(server, get, reply):
    server.script(reply)
    assert (await get()).body == b"fine"


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Reply(200, [bytes(LIMIT), b"x"]), "too_large"),
        (coded(gzip.compress(bytes(LIMIT + 1)), "gzip"), "too_large"),
        (coded(gzip.compress(gzip.compress(bytes(2**24))), "gzip, gzip"), "too_large"),
        (coded(gzip.compress(b"fine")[:-9], "gzip"), "bad_reply"),
        (coded(b"fine", "br"), "bad_reply"),
        (Reply(200, b"cut", {"Content-Length": "99", "Connection": "close"}), "unreachable"),
        (Reply(200, b"fine", {"Content-Length": "many"}), "unreachable"),
        (HANG_UP, "unreachable"),
    ],
)
async def test_a_bad_reply_has_its_reason_and_is_not_asked_for_again(server, get, reply, reason):
    await get()
    server.script(reply)
    with pytest.raises(SidecarError) as raised:
        await get()
    assert (type(raised.value), raised.value.reason) == (SidecarError, reason)
    assert len(server.requests) == 2


async def test_a_new_connection_that_is_reset_is_not_tried_again(server, get):
    server.script(RESET)
    with pytest.raises(SidecarError) as raised:
        await get()
    assert (type(raised.value), raised.value.reason, len(server.requests)) == (SidecarError, "unreachable", 1)


@pytest.mark.parametrize("fields", [{}, {"json": {"q": 1}}], ids=["GET", "POST"])
async def test_a_request_on_a_dead_idle_connection_goes_again_on_a_new_one(server, get, fields):
    server.hold()
    burst = asyncio.gather(*(get() for _ in range(3)))
    await server.arrived(3)
    server.release()
    await burst
    for _ in range(3):
        server.script(RESET)
        assert (await get(**fields)).body == b"fine"
    assert server.connections_opened == 6


async def test_each_sending_can_be_stopped_at_the_last_moment(server, get):
    verdicts = [None, SidecarError("not_permitted", "No.")]

    async def judge():
        if refusal := verdicts.pop(0):
            raise refusal

    await get()
    server.script(RESET)
    with pytest.raises(SidecarError, match="No"):
        await get(judge)
    await server.all_closed()
    assert len(server.requests) == 2


async def test_a_closed_port_means_that_nothing_was_sent(server, get):
    server.stop()
    with pytest.raises(NotSentError, match="Could not connect"):
        await get()


async def test_an_untrusted_certificate_means_that_nothing_was_sent(run, get):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    with pytest.raises(NotSentError, match="not trusted"):
        await get(url=run(LoopbackServer(ssl_context=context)).url)
