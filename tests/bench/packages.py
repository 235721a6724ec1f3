"""Installed packages: whether a call holds the answer, what an error's query has, and the time beside pydoc.

python -m tests.bench.packages answers PROJECT QUESTIONS.jsonl [--embedder FOLDER] [--half even|odd]
python -m tests.bench.packages errors PROJECT ERRORS.jsonl [--made-in FOLDER] [--half even|odd]
python -m tests.bench.packages speed PROJECT [NAME ...]

A question has `kind`, `question` and `needs`. An error has `output`, `needs` and `never`, and was made in the
folder that `--made-in` names. Each of `needs` is a regular expression.
"""

import argparse
import asyncio
import json
import re
import shutil
import statistics
import subprocess
import time
from collections import Counter
from pathlib import Path

from tests.bench.rig import SIDECAR, linked, new_home, report
from tests.support.projects import DOCS

RUNS = 7


def cases_of(options):
    cases = [json.loads(line) for line in Path(options.rest[0]).read_text().splitlines()]
    return {"even": cases[::2], "odd": cases[1::2], None: cases}[options.half]


async def with_daemon(options, work):
    embedder = f'[embedder]\npath = "{options.embedder}"' if options.embedder else ""
    with new_home(DOCS, embedder) as home:
        async with linked(SIDECAR, "serve", "--stdio", env=home.env) as link:
            await link.call("initialize", rootUri=options.project.as_uri())
            await work(link, options)


async def answers(link, options):
    held, asked = Counter(), Counter()
    for case in cases_of(options):
        call = {"name": "search_docs", "arguments": {"query": case["question"]}, "maxChars": 6000}
        text = (await link.call("tools/call", sessionId="s", **call))["text"]
        asked[case["kind"]] += 1
        held[case["kind"]] += (is_held := bool(re.search(case["needs"], text)))
        if options.verbose and not is_held:
            print(f"Missed: {case['question']}", *re.findall(r"(?m)^\[\d+\] .*", text), sep="\n    ")
    for kind in asked:
        print(f"{kind}: the answer is in {held[kind]} of {asked[kind]}")


async def errors(link, options):
    complete, leaking, cases = 0, 0, cases_of(options)
    for number, case in enumerate(cases):
        output = case["output"].replace(options.made_in or str(options.project), str(options.project))
        attached = [{"kind": "text", "text": output}]
        start = await link.call(
            "turn/begin", sessionId=str(number), text="why does this fail?", attachments=attached
        )
        query = start.get("query", "")
        complete += (is_complete := all(re.search(each, query, re.IGNORECASE) for each in case["needs"]))
        leaking += (leaks := any(each.lower() in query.lower() for each in case["never"]))
        if options.verbose and (leaks or not is_complete):
            print(f"{query!r} needs {case['needs']}")
    print(f"Of {len(cases)} queries, {complete} have the words that they need, and {leaking} a private one")


def speed(options):
    """Runs alternate, so that a busy machine slows both alike. Each side has its bytecode cached."""
    with new_home() as home:
        home.env["PYTHONPYCACHEPREFIX"] = str(home.path / "bytecode")

        def milliseconds(*command):
            started = time.perf_counter()
            subprocess.run(command, env=home.env, cwd=options.project, capture_output=True, check=True)
            return (time.perf_counter() - started) * 1000

        def start_daemon():
            subprocess.run([SIDECAR, "connect"], env=home.env, input=b"", check=True)

        start_daemon()
        milliseconds(SIDECAR, "docs", "json.dumps")
        rows = []
        for name in options.rest or ["httpx.Client", "sqlalchemy.select"]:
            pydoc = [options.project / ".venv/bin/python", "-m", "pydoc", name]
            milliseconds(*pydoc)
            firsts, laters, theirs = [], [], []
            for run in range(RUNS):
                if run % 3 == 0:
                    milliseconds(SIDECAR, "stop")
                    shutil.rmtree(home.path / "cache" / "packages")
                    start_daemon()
                    firsts.append(milliseconds(SIDECAR, "docs", name))
                theirs.append(milliseconds(*pydoc))
                laters.append(milliseconds(SIDECAR, "docs", name))
            first, later, base = map(statistics.median, (firsts, laters, theirs))
            rows += [
                (f"{name}, indexed, ms", later, base, 1.5),
                (f"{name}, the first time, ms", first, base, 20),
            ]
    report("sidecar docs", "pydoc", rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=["answers", "errors", "speed"])
    parser.add_argument("project", type=lambda path: Path(path).resolve())
    parser.add_argument("rest", nargs="*")
    parser.add_argument("--embedder")
    parser.add_argument("--half", choices=["even", "odd"])
    parser.add_argument("--made-in", metavar="FOLDER")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    if options.measure == "speed":
        speed(options)
    else:
        asyncio.run(with_daemon(options, {"answers": answers, "errors": errors}[options.measure]))


if __name__ == "__main__":
    main()
