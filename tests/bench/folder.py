"""The folder provider on Debian's manuals of Python, PostgreSQL and git.

python -m tests.bench.folder index RELEASE              the first index, against an earlier checkout
python -m tests.bench.folder search --embedder FOLDER   a search with the embedder, against one without
python -m tests.bench.folder vectors FOLDER             that embedder among ten times as many random vectors
"""

import argparse
import asyncio
import json
import random
import shutil
import sys
import tempfile
import time
import timeit
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import psutil

from sidecar.embedding.model import Asking, Comparison
from sidecar.search.folder.index import Index
from sidecar.search.folder.vectors import Meaning
from tests.bench.rig import linked, milliseconds, new_home, report, sidecar

MANUALS = {
    "python": "/usr/share/doc/python3.11/html",
    "postgresql": "/usr/share/doc/postgresql-doc-15/html",
    "git": "/usr/share/doc/git-doc",
}
QUESTIONS = Path(__file__).with_name("reading_data")
INDEXINGS = 3
PASSAGES = 60_000


def add_options(parser):
    parser.add_argument("--embedder", type=Path, help="the embedding model's folder")
    parser.add_argument(
        "--keep", type=Path, help="where to keep the manuals and their index, for the next run"
    )


def cases_in(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@contextmanager
def manuals(keep=None):
    """A folder of them, and one for its index."""
    with tempfile.TemporaryDirectory() as scratch:
        root = (keep or Path(scratch)).absolute()
        for name, source in MANUALS.items():
            if not (root / "manuals" / name).exists():
                shutil.copytree(source, root / "manuals" / name, symlinks=True)
        (root / "cache").mkdir(exist_ok=True)
        yield (root / "manuals").resolve(), root / "cache"


def embedder_table(embedder):
    return f'[embedder]\npath = "{embedder.absolute()}"' if embedder else ""


@contextmanager
def home_with(folder, embedder=None, cache=None, *tables):
    provider = f'[providers.manuals]\nkind = "folder"\npath = "{folder}"\n[search]\ndeadline = 600'
    with new_home(provider, embedder_table(embedder), *tables) as home:
        if cache:
            (home.path / "cache").symlink_to(cache)
        yield home


async def wait_for_vectors(link):
    await search(link, "transaction")
    while "vectors" in (await link.call("provider/list"))["providers"][0]:
        await asyncio.sleep(1)


async def search(link, query):
    """The results, once everything is indexed."""
    while "indexing" in (found := await link.call("search/query", query=query))["outcomes"][0]:
        while "indexing" in await link.call("provider/test"):  # As the command line waits.
            pass
    return found["results"]


def cpu_seconds(link):
    """Of the daemon and its workers."""
    daemon = psutil.Process(link.process.pid)
    return sum(sum(process.cpu_times()[:4]) for process in (daemon, *daemon.children(recursive=True)))


async def first_index(folder, checkout):
    with home_with(folder) as home:
        env = home.env | {"PYTHONPATH": str(checkout)}
        async with linked(sys.executable, "-P", "-m", "sidecar", "serve", "--stdio", env=env) as link:
            await link.call("initialize")
            started, used = time.perf_counter(), cpu_seconds(link)
            assert await search(link, "transaction")
            return time.perf_counter() - started, cpu_seconds(link) - used


async def compare_indexing(folder, release, rounds):
    runs = [
        [*await first_index(folder, Path(__file__).parents[2]), *await first_index(folder, release)]
        for _ in range(rounds)
    ]
    wall, cpu, release_wall, release_cpu = map(median, zip(*runs, strict=True))
    rows = [("First index (s)", wall, release_wall, 1.2), ("Its CPU time (s)", cpu, release_cpu, None)]
    report("This checkout", "Release", rows)


async def compare_searching(folder, embedder, cache):
    """Two daemons share the index, and take turns with each question."""
    questions = [case["question"] for case in cases_in(QUESTIONS / "questions.jsonl")]
    with home_with(folder, cache=cache) as plain, home_with(folder, embedder, cache) as home:
        async with sidecar(plain) as without, sidecar(home) as link:
            await search(without, "transaction")
            await wait_for_vectors(link)
            times = [
                [await milliseconds(each.call("search/query", query=question)) for each in (link, without)]
                for question in questions
            ]
    report("With the embedder", "Without", [("A search (ms)", *map(median, zip(*times, strict=True)), 2)])


def time_nearest(embedder, count):
    """In a process of its own: the first query's time, a later one's, and the memory that they took."""
    chance, process = random.Random(1), psutil.Process()
    comparison = Comparison(Asking(embedder, 0), "How do I undo a commit?")
    with tempfile.TemporaryDirectory() as scratch, Index.of(Path(scratch), (), Path(scratch)).open() as db:
        vectors = ((n, chance.randbytes(len(comparison.vector))) for n in range(count))
        db.executemany("INSERT INTO vectors (digest, vector) VALUES (?, ?)", vectors)
        db.execute("INSERT INTO embedding VALUES (1, ?, x'00', 0)", (comparison.model.stamp,))
        db.commit()
        before = process.memory_info().rss
        first, *later = timeit.repeat(Meaning(db, comparison).nearest, timer=time.process_time, number=1)
        return 1000 * first, 1000 * median(later), (process.memory_info().rss - before) / 2**20


def compare_sizes(embedder):
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        large, small = pool.map(time_nearest, [embedder] * 2, [10 * PASSAGES, PASSAGES])
    names = ("Finding the nearest, at first (ms)", "Later (ms)", "Memory (MiB)")
    report("Ten times as many", "As many as the manuals", zip(names, large, small, [None] * 3, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    index = commands.add_parser("index")
    index.add_argument("release", type=Path)
    index.add_argument("--rounds", type=int, default=INDEXINGS)
    add_options(commands.add_parser("search"))
    commands.add_parser("vectors").add_argument("embedder", type=Path)
    options = parser.parse_args()
    if options.command == "vectors":
        compare_sizes(options.embedder)
    elif options.command == "index":
        with manuals() as (folder, _):
            asyncio.run(compare_indexing(folder, options.release.resolve(), options.rounds))
    else:
        with manuals(options.keep) as (folder, cache):
            asyncio.run(compare_searching(folder, options.embedder, cache))


if __name__ == "__main__":
    main()
