"""The citation check on labelled answers, through the real protocol. See docs/figures.md.

    python -m tests.bench.claims ANSWERS.jsonl [--checker FOLDER] [--part tune] [--misses]

A line of the file has `question`, `sources` (each a `title` and a `text`), `answer` and `claims`. A claim has
its `text` and `supported`, and may have the right `source` numbers, or the `kind` of its fault.
Each source is served on loopback and read with `fetch_url`, and the answer is sent as a host's.
Choose rules and thresholds against `--part tune` alone. The reported part is for the figures.
"""

import argparse
import asyncio
import hashlib
import json
import time
from pathlib import Path

import psutil

from tests.bench.quality_tally import Tally
from tests.support.chats import Chat
from tests.support.daemon import spawned, temporary_home
from tests.support.http_server import LoopbackServer, Reply

WHOLE_PAGE = 200_000
SENTENCES_TIMED = 10


def cases_of(path, part):
    """Split by question, so that an answer stays with its faulty twin."""
    cases = map(json.loads, Path(path).read_text(encoding="utf-8").splitlines())
    return [
        case
        for case in cases
        if hashlib.sha256(case["question"].encode()).digest()[0] % 2 == (part != "tune")
    ]


async def turn_with(chat, question, urls):
    await chat.begin(question)
    for url in urls:
        page = await chat.fetch(url, answer="once", maxChars=WHOLE_PAGE)
        assert not page["isError"], page["text"]


def claims_over(sentence, answer):
    """Sidecar may split the answer elsewhere than the labels do."""
    start = utf16_length(answer["text"][: answer["text"].index(sentence)])
    end = start + utf16_length(sentence)
    claims = answer["receipt"]["claims"]
    return [each for each in claims if start - utf16_length(each["text"]) < each["start"] < end]


def utf16_length(text):
    return len(text.encode("utf-16-le")) // 2


def count(case, answer, tally):
    tally.add("Answers whose text was edited", answer["text"] != case["answer"], case["answer"], wanted=False)
    codes = {warning["code"] for warning in answer["receipt"]["warnings"]}
    tally.add("Answers that were not checked in full", bool(codes & {"partly_checked", "checker_failed"}))
    for label in case["claims"]:
        claims = claims_over(label["text"], answer)
        verdicts = {claim["verdict"] for claim in claims}
        is_flagged, is_verified = bool(verdicts & {"unsupported", "contradicted"}), verdicts == {"supported"}
        seen = label["text"], verdicts, [claim.get("missing") for claim in claims]
        if label["supported"]:
            tally.add("Sound sentences flagged", is_flagged, seen, wanted=False)
            tally.add("Sound sentences verified", is_verified)
        if "source" in label:
            first = [quote["n"] for claim in claims for quote in claim["quotes"]][:1]
            tally.add("The first quote is from the right source", bool({*first} & {*label["source"]}), seen)
        if "kind" in label:
            tally.add("Wrong sentences called supported", "supported" in verdicts, seen, wanted=False)
            tally.add("Wrong sentences flagged", is_flagged)
            tally.add(
                f"  {label['kind']} ones flagged", is_flagged, seen if label["kind"] == "invented" else None
            )


async def time_a_long_answer(client, cases, urls_of):
    """Ten sound sentences over all their sources, with the model already loaded."""
    sentences, urls = [], []
    for case in cases:
        sound = [label["text"] for label in case["claims"] if label["supported"]]
        if sound and len(sentences) < SENTENCES_TIMED:
            sentences, urls = sentences + sound, urls + urls_of(case)
    await turn_with(chat := Chat(client, "timed"), "Tell me about these.", urls)
    daemon = psutil.Process((await client.call("daemon/status"))["pid"])
    processes = [daemon, *daemon.children()]
    started, used = time.perf_counter(), -sum(sum(each.cpu_times()[:2]) for each in processes)
    await chat.end("\n\n".join(sentences[:SENTENCES_TIMED]))
    used += sum(sum(each.cpu_times()[:2]) for each in processes)
    print(f"{SENTENCES_TIMED} sentences: {time.perf_counter() - started:.2f} s, with {used:.2f} s of CPU")
    print(f"The largest process holds {max(each.memory_info().rss for each in processes) >> 20} MiB")


async def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("answers")
    parser.add_argument("--checker", help="the folder of an inference model")
    parser.add_argument("--part", choices=["tune", "report"], default="report")
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    cases, tally = cases_of(options.answers, options.part), Tally()
    # An address counts as a part of its source, so these hold no digits but the port's.
    pages = {
        path_of(source): f"# {source['title']}\n\n{source['text']}"
        for case in cases
        for source in case["sources"]
    }

    def serve(request):
        return Reply(200, pages[request.path].encode(), {"Content-Type": "text/markdown; charset=utf-8"})

    def urls_of(case):
        return [server.url + path_of(source) for source in case["sources"]]

    with temporary_home() as home, LoopbackServer(serve) as server:
        home.configure("[defaults]\nsandbox = false")
        async with spawned(home) as client:
            if options.checker:
                assert (await client.call("checker/save", path=options.checker))["ok"]
            for index, case in enumerate(cases):
                await turn_with(chat := Chat(client, str(index)), case["question"], urls_of(case))
                count(case, await chat.end(case["answer"]), tally)
            if options.misses:
                print(*tally.misses, sep="\n")
            for figure, (happened, total) in tally.counts.items():
                print(f"{figure:<48}{happened:>4} of {total:<4}{happened / total:>7.1%}")
            await time_a_long_answer(client, cases, urls_of)


def path_of(source):
    digest = hashlib.sha256(json.dumps(source).encode()).digest()
    return "/" + "".join(chr(ord("a") + byte % 26) for byte in digest[:12])


if __name__ == "__main__":
    asyncio.run(main())
