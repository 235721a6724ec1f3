"""The Python client with a server that is newer, slow or stuck."""

import asyncio
import fcntl
import os
import signal
import socket
from contextlib import aclosing

import psutil
import pytest

from sidecar.client import Client, SidecarError, connect, connecting, launch
from sidecar.paths import Paths
from sidecar.protocol import methods
from sidecar.protocol.search import SearchParams
from tests.support.wire import Wire


async def test_what_a_newer_daemon_sends_ends_nothing(searx, client):
    real = await client.call("search/query", query="q")
    real["outcomes"][0] |= {"status": "new_status", "newField": 1}
    near, far = socket.socketpair()
    async with (
        aclosing(Client(*await asyncio.open_connection(sock=near), None)) as ours,
        aclosing(Wire(*await asyncio.open_connection(sock=far))) as newer,
    ):
        ours.on(methods.SESSION_DID_CHANGE, print)
        for method in ("new/thing", "session/didChange", "$/cancelRequest"):
            newer.notify(method, odd=True)
        newer.write(b"[]")
        assert (await newer.fails("new/request")).code == -32601

        failing = asyncio.create_task(ours.call(methods.DAEMON_STATUS))
        await newer.next("daemon/status")
        newer.write({"id": 1, "error": {"code": -32803, "message": "No.", "data": {"reason": "new_reason"}}})
        with pytest.raises(SidecarError) as raised:
            await failing
        assert raised.value.reason == "new_reason"

        searching = asyncio.create_task(ours.call(methods.SEARCH_QUERY, SearchParams(query="q")))
        await newer.next("search/query")
        newer.write({"id": 2, "result": real})
        found = await searching
        assert (found.outcomes[0].status, found.results[0].title) == ("new_status", "Title 1")


async def test_a_request_may_outlast_the_patience_of_a_client(searx, daemon):
    searx.hold()
    async with connect(daemon.socket, patience=0.3) as client:
        searching = asyncio.create_task(client.call(methods.SEARCH_QUERY, SearchParams(query="q")))
        await searx.arrived()
        assert not (await asyncio.wait([searching], timeout=0.9))[0]
        searx.release()
        assert (await searching).results


async def test_a_private_server_that_will_not_end_is_killed(home, monkeypatch):
    monkeypatch.setattr(connecting, "_END_SECONDS", 0.5)
    async with connect("private", env=home.env) as client:
        pid = (await client.call(methods.DAEMON_STATUS)).pid
        os.kill(pid, signal.SIGSTOP)
    assert not psutil.pid_exists(pid)


def test_the_wait_for_the_start_lock_ends(home, monkeypatch):
    monkeypatch.setattr(launch, "_START_SECONDS", 0)
    monkeypatch.setattr(launch, "_DIAL_SECONDS", 0.1)
    paths = Paths.under(home.path)
    paths.runtime.mkdir()
    with paths.socket.with_suffix(".starting").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with pytest.raises(OSError, match="started no daemon"):
            launch.shared_daemon(paths)
