"""The folder provider on Debian's manuals of Python, PostgreSQL and git.

python -m tests.bench.folder index RELEASE    the first index, against a checkout of an earlier release
python -m tests.bench.folder facts            how often the best passages hold the fact that is needed
"""

import argparse
import asyncio
import json
import re
import shutil
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from urllib.parse import unquote, urldefrag

import psutil

from sidecar.config.provider import Provider
from sidecar.documents.passages import text_of
from sidecar.documents.ranking import prepare, rank
from sidecar.search.folder.opening import read_indexed_file
from tests.bench.rig import linked, new_home, report, sidecar

MANUALS = {
    "python": "/usr/share/doc/python3.11/html",
    "postgresql": "/usr/share/doc/postgresql-doc-15/html",
    "git": "/usr/share/doc/git-doc",
}
QUESTIONS = Path(__file__).with_name("reading_data")
INDEXINGS = 3
PAGES = 3
BUDGET_CHARS = 4500


@contextmanager
def manuals():
    with tempfile.TemporaryDirectory() as folder:
        for name, source in MANUALS.items():
            shutil.copytree(source, Path(folder, name), symlinks=True)
        yield Path(folder)


def home_with(folder):
    return new_home(f'[providers.manuals]\nkind = "folder"\npath = "{folder}"', "[search]\ndeadline = 600")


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
    rows = [("First index (s)", wall, release_wall, 0.4), ("Its CPU time (s)", cpu, release_cpu, None)]
    report("This checkout", "Release", rows)


def best_passages(question, urls, folder):
    provider = Provider(name="manuals", kind="folder", path=folder)
    pages = [prepare(body, "", name) for body, name in (read_indexed_file(url, [provider]) for url in urls)]
    chosen = ""
    for number, index in rank(question, pages, [unquote(urldefrag(url).fragment) for url in urls]):
        passage = pages[number].passages[index]
        heading = "".join(passage.headings[-1:])
        text = f"{heading}\n{text_of(pages[number].document, passage.start, passage.end)}\n\n"
        if len(chosen) + len(text) <= BUDGET_CHARS:
            chosen += text
    return chosen


async def count_facts(folder):
    with home_with(folder) as home:
        async with sidecar(home) as link:
            for path in sorted(QUESTIONS.glob("*questions.jsonl")):
                cases = [json.loads(line) for line in path.read_text().splitlines()]
                missed = []
                for case in cases:
                    urls = [result["url"] for result in await search(link, case["question"])][:PAGES]
                    if not re.search(case["needs"], best_passages(case["question"], urls, folder)):
                        missed.append(case["question"])
                print(f"{path.name}: {len(cases) - len(missed)} of {len(cases)}", *missed, sep="\n  missed: ")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    index = commands.add_parser("index")
    index.add_argument("release", type=Path)
    index.add_argument("--rounds", type=int, default=INDEXINGS)
    commands.add_parser("facts")
    options = parser.parse_args()
    with manuals() as folder:
        if options.command == "index":
            asyncio.run(compare_indexing(folder, options.release.resolve(), options.rounds))
        else:
            asyncio.run(count_facts(folder))


if __name__ == "__main__":
    main()
