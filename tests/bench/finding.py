"""Whether a search of the manuals of Python, PostgreSQL and git finds the passage, by a question or a name.

    python -m tests.bench.finding ASKED_FILE [--half first|second] [--embedder FOLDER] [--checkout PATH]

ASKED_FILE is JSON Lines. A line has a `set`, a `question`, and `needs`: a pattern for the fact that must
reach the prompt. Tune on the first half, and judge by the second. `--checkout` measures another Sidecar.
"""

import argparse
import asyncio
import random
import re
import sys
import zlib
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

from tests.bench.answers import ALLOWED, ask, holds_fact
from tests.bench.folder import MANUALS, add_options, cases_in, home_with, manuals, search, wait_for_vectors
from tests.bench.rig import linked
from tests.support.fake_model import FakeModel

NAMES = 100


def half_of(text):
    return ("first", "second")[zlib.crc32(text.encode()) % 2]


def python_names():
    """From the inventory that Sphinx writes for other manuals to link to."""
    inventory = zlib.decompress(Path(MANUALS["python"], "objects.inv").read_bytes().split(b"\n", 4)[4])
    rows = re.findall(r"^(\w+\.\S+) py:(?!module)\w+ \S+ (\S+)#\$ ", inventory.decode(), re.MULTILINE)
    return {name: f"{page}#{name}" for name, page in rows}


def postgresql_names():
    pages = sorted(Path(MANUALS["postgresql"]).glob("runtime-config-*.html"))
    term = re.compile(r'<dt id="(GUC-[^"]+)"><span class="term"><code class="varname">(\w+)<')
    return {
        name: f"{page.name}#{anchor}" for page in pages for anchor, name in term.findall(page.read_text())
    }


async def count_names(link, half):
    for manual, places in (("Python", python_names()), ("PostgreSQL", postgresql_names())):
        names = random.Random(1).sample([name for name in places if half in (None, half_of(name))], NAMES)
        missed = []
        for name in names:
            if not any(unquote(hit["url"]).endswith(places[name]) for hit in (await search(link, name))[:1]):
                missed.append(name)
        print(f"{manual} names that lead first to their definition: {NAMES - len(missed)} of {NAMES}")
        print("  missed:", *missed[:10], flush=True)


async def count_facts(link, model, cases):
    held, asked = Counter(), Counter(case.get("set") for case in cases)
    for case in cases:
        await ask(link, case["question"], "reading")
        held[case.get("set")] += holds_fact(model, case)
    for name, count in asked.items():
        print(f"{name or 'all'}: the fact is in the prompt for {held[name]} of {count}", flush=True)


async def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("asked_file", type=Path)
    parser.add_argument("--half", choices=["first", "second"])
    parser.add_argument("--checkout", type=Path, default=Path(__file__).parents[2])
    parser.add_argument("--no-names", action="store_true")
    add_options(parser)
    options = parser.parse_args()
    cases = [
        case for case in cases_in(options.asked_file) if options.half in (None, half_of(case["question"]))
    ]
    with (
        manuals(options.keep) as (folder, cache),
        FakeModel() as model,
        home_with(folder, options.embedder, cache, model.toml(context=4096), ALLOWED) as home,
    ):
        env = home.env | {"PYTHONPATH": str(options.checkout.resolve())}
        async with linked(sys.executable, "-P", "-m", "sidecar", "serve", "--stdio", env=env) as link:
            await link.call("initialize")
            await wait_for_vectors(link)
            if not options.no_names:
                await count_names(link, options.half)
            await count_facts(link, model, cases)


if __name__ == "__main__":
    asyncio.run(main())
