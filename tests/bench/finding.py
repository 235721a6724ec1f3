"""Whether a search of the manuals of Python, PostgreSQL and git finds the passage, by a question or a name.

    python -m tests.bench.finding ASKED_FILE [--half first|second] [--checkout PATH]

ASKED_FILE is JSON Lines. A line has a `set`, a `question`, and `needs`: a pattern for the fact that must
reach the prompt. Tune on the first half, and judge by the second. `--checkout` measures another Sidecar.
"""

import argparse
import asyncio
import json
import random
import re
import sys
import time
import zlib
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

from tests.bench.answers import ALLOWED, ask
from tests.bench.folder import MANUALS, cpu_seconds, manuals, search
from tests.bench.rig import linked, new_home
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
    held, asked = Counter(), Counter(case["set"] for case in cases)
    for case in cases:
        await ask(link, case["question"], "reading")
        prompt = model.bodies[-1]["messages"][-1]["content"]
        held[case["set"]] += bool(re.search(case["needs"], prompt.removesuffix(case["question"])))
    for name, count in asked.items():
        print(f"{name}: the fact is in the prompt for {held[name]} of {count}", flush=True)


async def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("asked_file", type=Path)
    parser.add_argument("--half", choices=["first", "second"])
    parser.add_argument("--checkout", type=Path, default=Path(__file__).parents[2])
    options = parser.parse_args()
    cases = [json.loads(line) for line in options.asked_file.read_text().splitlines()]
    cases = [case for case in cases if options.half in (None, half_of(case["question"]))]
    with manuals() as folder, FakeModel() as model:
        provider = f'[providers.manuals]\nkind = "folder"\npath = "{folder}"\n[search]\ndeadline = 600'
        with new_home(provider, model.toml(context=4096), ALLOWED) as home:
            env = home.env | {"PYTHONPATH": str(options.checkout.resolve())}
            async with linked(sys.executable, "-P", "-m", "sidecar", "serve", "--stdio", env=env) as link:
                await link.call("initialize")
                started, used = time.perf_counter(), cpu_seconds(link)
                await search(link, "transaction")
                seconds, used = time.perf_counter() - started, cpu_seconds(link) - used
                print(f"first index: {seconds:.1f} s, with {used:.1f} s of CPU", flush=True)
                await count_names(link, options.half)
                await count_facts(link, model, cases)


if __name__ == "__main__":
    asyncio.run(main())
