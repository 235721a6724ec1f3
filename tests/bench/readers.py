"""How the readers' time and memory grow from a usual page to one ten times its size. Needs Linux.

    python -m tests.bench.readers

Each file is read in a new worker. Time is the least CPU of three readings; memory is the rise of the peak.
"""

import asyncio
import sys
import time
from contextlib import aclosing
from pathlib import Path

import psutil

from sidecar.documents.formats import read_document
from sidecar.workers.pool import Workers
from tests.support.pdfs import pdf_of, typed

USUAL_BYTES = 200_000
MOST_GROWTH = 20
# A smaller rise is lost in memory that the process already held.
LEAST_MIB = 2

SENTENCE = "A lock is held until the transaction ends, and then released. "
SHAPES = {
    "manual.html": "<section id=s{n}><h2>Part {n}</h2><p>{s}<a href=/x><code>lock()</code></a> {s}</p>"
    "<pre><span>def</span> f():\n    <span>pass</span></pre><ul><li>{s}</ul></section>",
    "table.html": "<tr><td><a href=/x>name{n}</a><td>{s}",
    "unclosed-blocks.html": "<div class=menu>word ",
    "unclosed-formatting.html": "<p><font size={n}>word ",
    "unclosed-links.html": "<a href=#{n}>word ",
    "unclosed-unknown.html": "<x{n}>word <div></div>",
    "manual.md": "## Part {n}\n\n{s}[a link](/x) {s}\n\n```\ncode\n```\n\n- {s}\n\n",
    "table.md": "| name{n} | one | two |\n",
    "brackets.md": "[a ![b **c `",
    "manual.rst": "Part {n}\n----------\n\n{s}``lock()``::\n\n    code\n\n",
    "source.py": "value_{n} = compute({n})\n",
    "manual.pdf": "",
}


def sample(name, size):
    if name.endswith(".pdf"):
        page = typed(*[SENTENCE] * 50)
        return pdf_of(*[page] * (size // len(page) + 1))
    unit = SHAPES[name]
    count = size // len(unit.format(n=1000, s=SENTENCE))
    head = "<table>" if name == "table.html" else ""
    return (head + "".join(unit.format(n=n, s=SENTENCE) for n in range(count))).encode()


def peak_mib():
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


def measure(name: str, small: bytes, body: bytes) -> tuple[float, float]:
    read_document(small, "", name)
    before, times, rises = peak_mib(), [], []
    for _ in range(3):
        started = time.process_time()
        read_document(body, "", name)
        times.append(time.process_time() - started)
        rises.append(peak_mib() - before)
    return min(times) * 1000, rises[0]


async def first_page_ms():
    async with aclosing(Workers()) as workers:
        await workers.run("bench", read_document, b"<p>Text", "text/html", seconds=120)
        [worker] = psutil.Process().children()
        return sum(worker.cpu_times()[:2]) * 1000


async def in_new_worker(function, *args):
    async with aclosing(Workers()) as workers:
        return await workers.run("bench", function, *args, seconds=120)


async def main():
    from tests.bench import readers  # A worker cannot import a function from `__main__`.

    print(f"A worker starts in {await first_page_ms():.0f} ms of CPU")
    is_met = True
    for name in SHAPES:
        (ms, mib), (more_ms, more_mib) = [
            await in_new_worker(readers.measure, name, sample(name, 1000), sample(name, size))
            for size in (USUAL_BYTES, 10 * USUAL_BYTES)
        ]
        growth = more_ms / ms, more_mib / max(mib, LEAST_MIB)
        print(f"{name:25} {ms:5.0f} to {more_ms:5.0f} ms, x{growth[0]:4.1f}", end="   ")
        print(f"{mib:4.0f} to {more_mib:4.0f} MiB, x{growth[1]:4.1f}", flush=True)
        is_met &= max(growth) <= MOST_GROWTH
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
