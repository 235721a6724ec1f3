"""The citation check on claims that people labelled, through the real protocol. See docs/citations.md.

    python -m tests.bench.claims CLAIMS.jsonl.gz [--checker FOLDER] [--part tune] [--misses]

A line of the file has `set`, `question`, `answer`, `page`, `supported` and, for WiCE, the labelled `quotes`.
Each page is served on loopback and read with `fetch_url`, and its claim is sent as a host's answer.
Choose thresholds against `--part tune` alone. The reported part is for the figures.
"""

import argparse
import asyncio
import gzip
import json
import statistics
import time
import zlib
from collections import defaultdict

from tests.support.chats import Chat
from tests.support.daemon import spawned, temporary_home
from tests.support.http_server import LoopbackServer, Reply

WHOLE_PAGE = 200_000
SENTENCES_TIMED = 10


def cases_of(path, part):
    """Split by page, since many claims of SummEdits are edits of one summary."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        cases = map(json.loads, lines)
        return [case for case in cases if zlib.crc32(case["page"].encode()) % 2 == (part == "tune")]


async def receipt_for(chat, url, question, answer):
    await chat.begin(question)
    page = await chat.fetch(url, answer="once", maxChars=WHOLE_PAGE)
    assert not page["isError"], page["text"]
    receipt = (await chat.end(answer))["receipt"]
    assert not [warning for warning in receipt["warnings"] if warning["code"] == "checker_failed"]
    return receipt


def overlaps(receipt, labelled):
    """Whether a quote holds a labelled sentence, or lies within one."""
    ours = [" ".join(quote["text"].split()) for claim in receipt["claims"] for quote in claim["quotes"]]
    theirs = [" ".join(sentence.split()) for sentence in labelled]
    return any(one in other or other in one for one in ours for other in theirs if other)


def report(name, results):
    sound = [(case, receipt) for case, receipt in results if case["supported"]]
    kept = [(case, receipt) for case, receipt in sound if not receipt["unsupported"]]
    flagged = [bool(receipt["unsupported"]) for case, receipt in results if not case["supported"]]
    accuracy = (len(kept) / len(sound) + statistics.mean(flagged)) / 2
    print(
        f"{name}: balanced accuracy {accuracy:.3f}; kept {share(len(kept), len(sound))} sound claims; "
        f"flagged {share(sum(flagged), len(flagged))} others"
    )
    if found := [overlaps(receipt, case["quotes"]) for case, receipt in kept if "quotes" in case]:
        print(f"  a quote overlaps the labelled evidence for {share(sum(found), len(found))} kept claims")


def share(count, total):
    return f"{count} of {total} ({count / total:.0%})"


async def time_a_long_answer(client, server, cases, results):
    """Ten claims that passed, over their ten pages, so that the model is asked about every one."""
    passed = [case for case, receipt in results if receipt["cited"] and len(receipt["claims"]) == 1]
    passed = passed[:SENTENCES_TIMED]
    seconds = []
    for attempt in range(5):
        chat = Chat(client, f"timed-{attempt}")
        await chat.begin("Tell me about these.")
        for case in passed:
            await chat.fetch(f"{server.url}/{cases.index(case)}", answer="once", maxChars=WHOLE_PAGE)
        started = time.perf_counter()
        await chat.end("\n\n".join(case["answer"] for case in passed))
        seconds.append(time.perf_counter() - started)
    chars = sum(len(case["page"]) for case in passed)
    print(f"{len(passed)} sentences over {chars:,} characters of sources: {statistics.median(seconds):.2f} s")


async def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("claims")
    parser.add_argument("--checker", help="the folder of an inference model")
    parser.add_argument("--part", choices=["tune", "report"], default="report")
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    cases, results = cases_of(options.claims, options.part), defaultdict(list)

    def serve(request):
        page = cases[int(request.path[1:])]["page"]
        return Reply(200, page.encode(), {"Content-Type": "text/markdown; charset=utf-8"})

    with temporary_home() as home, LoopbackServer(serve) as server:
        checker = f"[check]\npath = {json.dumps(options.checker)}" if options.checker else ""
        home.configure("[defaults]\nsandbox = false", checker)
        async with spawned(home) as client:
            for index, case in enumerate(cases):
                chat, url = Chat(client, str(index)), f"{server.url}/{index}"
                receipt = await receipt_for(chat, url, case["question"], case["answer"])
                results[case["set"]].append((case, receipt))
                if options.misses and bool(receipt["unsupported"]) == case["supported"]:
                    print("flagged:" if case["supported"] else "passed:", case["answer"])
            for name, of_set in results.items():
                report(name, of_set)
            await time_a_long_answer(client, server, cases, results["wice"])


if __name__ == "__main__":
    asyncio.run(main())
