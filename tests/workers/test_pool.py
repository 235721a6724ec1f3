"""The pool of processes: reuse, limits, fairness and a clean end."""

import asyncio
import sys
from contextlib import aclosing
from pathlib import Path

import psutil
import pytest

from sidecar.documents.formats import WEB_MODULES, Refresh, read_document
from sidecar.protocol.errors import SidecarError
from sidecar.workers.pool import Workers
from tests.workers import jobs

PATIENCE = 60


@pytest.fixture(autouse=True)
def importable_jobs(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))


@pytest.fixture
async def workers():
    async with aclosing(Workers(per_client=1, size=2, memory_mib=256)) as workers:
        yield workers


@pytest.fixture
async def hold(workers):
    """Starts a job that waits. `hold.begun()` gives the two ends of the next one's line to the test."""
    lines, writers = asyncio.Queue(), []

    async def begun():
        reader, writer = await asyncio.wait_for(lines.get(), PATIENCE)
        writers.append(writer)
        await reader.readexactly(1)
        return reader, writer

    def hold(client, seconds=PATIENCE):
        port = server.sockets[0].getsockname()[1]
        return asyncio.create_task(workers.run(client, jobs.hold, port, seconds=seconds))

    hold.begun = begun
    server = await asyncio.start_server(lambda *line: lines.put_nowait(line), "127.0.0.1")
    yield hold
    for each in (server, *writers):
        each.close()


def run(workers, function, *args, client="a"):
    return workers.run(client, function, *args, seconds=PATIENCE)


async def ended(process_id):
    async with asyncio.timeout(PATIENCE):
        while psutil.pid_exists(process_id):
            await asyncio.sleep(0.01)


async def test_one_warmed_process_serves_job_after_job(workers):
    others = set(psutil.Process().children())
    workers.warm(*WEB_MODULES)
    workers.warm(*WEB_MODULES)
    page = b"<h1 id=a>Title</h1><p>Text"
    assert await run(workers, read_document, page, "text/html") == read_document(page, "text/html")
    stub = b"<meta http-equiv=refresh content='0;url=/b'>"
    assert await run(workers, read_document, stub, "text/html") == Refresh("/b")
    [worker] = set(psutil.Process().children()) - others
    assert await run(workers, jobs.process_id, client="b") == worker.pid


async def test_a_refusal_arrives_clean_and_costs_no_process(workers):
    first = await run(workers, jobs.process_id)
    with pytest.raises(SidecarError) as raised:
        await run(workers, jobs.refuse)
    error = raised.value
    assert (error.reason, error.message, error.fix) == ("bad_reply", "It is bad.", "Mend it.")
    assert await run(workers, jobs.process_id) == first


@pytest.mark.parametrize(
    ("job", "reason", "words"),
    [
        ((jobs.fail,), "bad_reply", "failed with ValueError.$"),
        ((jobs.crash,), "bad_reply", "crashed"),
        pytest.param(
            (jobs.allocate, 300),
            "too_large",
            "over 256 MiB",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap"),
        ),
    ],
)
async def test_a_failed_process_is_replaced(workers, job, reason, words):
    first = await run(workers, jobs.process_id)
    with pytest.raises(SidecarError, match=words) as raised:
        await run(workers, *job)
    assert raised.value.reason == reason
    await ended(first)
    assert await run(workers, jobs.allocate, 50) == 50


async def test_the_deadline_kills_the_process(workers, hold):
    first = await run(workers, jobs.process_id)
    with pytest.raises(SidecarError, match=r"longer than 0\.2 s") as raised:
        await hold("a", seconds=0.2)
    assert raised.value.reason == "timeout"
    await ended(first)
    assert await run(workers, jobs.process_id) != first


async def test_cancelling_kills_the_process_and_frees_the_place(workers, hold):
    job = hold("a")
    reader, _ = await hold.begun()
    job.cancel()
    assert await asyncio.wait_for(reader.read(), PATIENCE / 2) == b""
    assert await run(workers, jobs.allocate, 1) == 1


async def test_a_client_with_many_jobs_holds_up_only_itself(workers, hold):
    queued = [hold("greedy") for _ in range(3)]
    _, line = await hold.begun()
    assert await asyncio.wait_for(run(workers, jobs.allocate, 1, client="other"), PATIENCE / 2) == 1
    assert not any(job.done() for job in queued)
    for _ in queued[1:]:
        line.close()
        _, line = await hold.begun()
    line.close()
    assert len(set(await asyncio.gather(*queued))) <= 2


async def test_closing_ends_busy_and_idle_processes(workers, hold):
    others = set(psutil.Process().children())
    job = hold("a")
    await hold.begun()
    await run(workers, jobs.process_id, client="b")
    await workers.aclose()
    assert set(psutil.Process().children()) <= others
    with pytest.raises(SidecarError):
        await job


async def test_an_idle_process_ends():
    async with aclosing(Workers(idle_seconds=0)) as workers:
        first = await run(workers, jobs.process_id)
        await ended(first)
        assert await run(workers, jobs.process_id) != first


async def test_a_process_gets_no_keys(workers, monkeypatch):
    monkeypatch.setenv("SIDECAR_KEY_WORK", "secret")
    monkeypatch.setenv("HARMLESS", "kept")
    assert await run(workers, jobs.variable, "SIDECAR_KEY_WORK") is None
    assert await run(workers, jobs.variable, "HARMLESS") == "kept"


async def test_a_pool_of_one_keeps_its_state_and_can_give_way_to_other_work():
    async with aclosing(Workers(size=1, low_priority=True)) as workers:
        assert [await run(workers, jobs.calls_so_far, client=name) for name in "ab"] == [1, 2]
        assert psutil.Process(await run(workers, jobs.process_id)).nice() >= 10
