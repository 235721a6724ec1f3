"""Sidecar's local model beside bare llama-cpp-python, interleaved in one run. See docs/figures.md.

python -m tests.bench.model_speed MODEL.gguf [--rounds 7] [--threads 1] [--only generation]
"""

import argparse
import asyncio
import statistics
import tempfile
import time
from pathlib import Path

import psutil
from llama_cpp import Llama

from sidecar.chat.budget import Budget
from sidecar.chat.history import Exchange
from sidecar.chat.instructions import question_with_results
from sidecar.chat.wording import search_text
from sidecar.checking.sentences import without_citations
from sidecar.models.base import Entry
from sidecar.protocol.chat import Source
from tests.support.daemon import Home, spawned
from tests.support.vendors import FakeSearxng, Page

CONTEXT = 2048
STORY = "Write a long story about a lighthouse keeper."
TOKENS = 32  # Few, so that both sides of a ratio meet the same load.
CHAT = [
    "Explain in a paragraph why the sea has tides.",
    "Explain why the sky is blue.",
    "Describe the water cycle.",
    "What is photosynthesis?",
]
SEARCHES = ["How long is the ferry crossing to Inverlair?", "How much does it cost?"]
RESULTS = [
    (
        "Tarn Valley ferry timetable",
        "Sailings from Kessock to Inverlair leave at 07:15, 11:30 and 16:45 daily. The crossing takes "
        "about 50 minutes ...",
    ),
    (
        "Fares - Tarn Valley Ferries",
        "Adult single £6.80, return £11.50. Children under five travel free. Bicycles are carried at no "
        "charge.",
    ),
    (
        "Ferry cancelled as storm closes in | Kessock Courier",
        "All Tuesday sailings were cancelled because of gale-force winds. Operator Tarn Valley Ferries "
        "apologised to passengers.",
    ),
    (
        "New vessel for the Inverlair route",
        "The MV Sorrel, built in Gdansk, enters service in April and carries 240 passengers and 38 cars.",
    ),
    (
        "10 things to do in Inverlair",
        "Step off the ferry and walk to the castle, then try the smokehouse on Quay Street. Most "
        "visitors stay two nights.",
    ),
]


class Stopwatch:
    """Wall time, and the CPU time of some processes, which other load disturbs far less."""

    def __init__(self, processes):
        self._processes = processes
        self._start = self._now()

    def read(self):
        return [now - start for now, start in zip(self._now(), self._start, strict=True)]

    def _now(self):
        return time.perf_counter(), sum(sum(each.cpu_times()[:2]) for each in self._processes)


class Bare:
    """With the settings that Sidecar gives it, so that the ratios show Sidecar's own cost."""

    def __init__(self, path, threads):
        options = {"n_threads": threads, "n_threads_batch": threads, "flash_attn": True}
        self._llama = Llama(path, n_ctx=CONTEXT, verbose=False, **options)

    def _pieces(self, entries, temperature):
        self._llama.reset()
        messages = [{"role": entry.role, "content": entry.text} for entry in entries]
        for chunk in self._llama.create_chat_completion(messages, stream=True, temperature=temperature):
            if chunk["choices"][0]["delta"].get("content"):
                yield

    def first_token(self, entries):
        watch = Stopwatch([psutil.Process()])
        next(self._pieces(entries, 0))
        return watch.read()

    def time_a_token(self, entries):
        pieces = self._pieces(entries, 0.3)
        next(pieces)
        watch = Stopwatch([psutil.Process()])
        count = sum(1 for _ in zip(range(TOKENS), pieces, strict=False))
        return [each / count for each in watch.read()]


class Chat:
    """One session of a real daemon, timed at its client."""

    def __init__(self, wire, session_id):
        self._wire, self._id = wire, session_id
        self._history = []
        daemon = psutil.Process(wire.process.pid)
        self._processes = [daemon, *daemon.children()]

    async def choose(self, **settings):
        await self._wire.call("session/update", sessionId=self._id, set=settings)
        return self

    async def time_a_token(self):
        request = self._send(STORY)
        await self._delta(request)
        watch = Stopwatch(self._processes)
        reply = asyncio.ensure_future(self._wire.reply(request))
        count = 0
        while count < TOKENS and not reply.done():
            delta = asyncio.ensure_future(self._delta(request))
            await asyncio.wait([delta, reply], return_when=asyncio.FIRST_COMPLETED)
            count += not delta.cancel()
        times = [each / count for each in watch.read()]
        self._wire.cancel(request)
        await reply
        return times

    async def first_token(self, text):
        """The time to the first word, and the prompt that led to it. Then it waits, as a reader would."""
        watch = Stopwatch(self._processes)
        request = self._send(text)
        await self._delta(request)
        times, answer = watch.read(), await self._wire.result(request)
        sources = [Source(**source) for source in answer["receipt"]["sources"]]
        asked = question_with_results(text, search_text([*enumerate(sources, 1)], [])) if sources else text
        entries = await prompt_for(asked, self._history)
        self._history.append(Exchange(text, without_citations(answer["text"], len(sources)), text))
        await self._until_idle()
        return times, entries

    def _send(self, text):
        return self._wire.send("chat/send", sessionId=self._id, text=text)

    async def _delta(self, request):
        while True:
            event = await self._wire.next("chat/event")
            if (event["requestId"], event["type"]) == (request, "delta"):
                return

    async def _until_idle(self):
        while True:
            watch = Stopwatch(self._processes)
            await asyncio.sleep(0.3)
            if watch.read()[1] < 0.015:
                return


async def prompt_for(text, history=()):
    async def nothing(prompt):
        return 0

    return (await Budget(nothing, CONTEXT, (), history).prompt([Entry("user", text)])).entries


async def generation(wire, bare, name):
    chat, entries = await Chat(wire, name).choose(search="off"), await prompt_for(STORY)
    before, ours, after = bare.time_a_token(entries), await chat.time_a_token(), bare.time_a_token(entries)
    yield "generation speed (at least 0.95)", [(a + b) / 2 for a, b in zip(before, after, strict=True)], ours


async def follow_ups(wire, bare, name):
    for mode, messages in (("chat", CHAT), ("search", SEARCHES)):
        chat = await Chat(wire, f"{name}-{mode}").choose(mode=mode)
        await chat.first_token(messages[0])
        for number, text in enumerate(messages[1:], 2):
            ours, entries = await chat.first_token(text)
            yield f"first token, {mode} mode, turn {number} (at most 0.5)", ours, bare.first_token(entries)


SECTIONS = {"generation": generation, "follow-ups": follow_ups}


def results_for(query):
    """Other results for the follow-up, as a real engine would give."""
    ordered = RESULTS if query == SEARCHES[0] else RESULTS[::-1]
    return [Page(title, f"https://example.org/{len(snippet)}", snippet) for title, snippet in ordered]


async def measure(options, home, searx):
    home.configure(
        searx.toml("home"),
        '[policy]\nrules = [{ action = "web.search", decision = "allow" }]\n',
        f'[model]\npath = "{options.model}"\ncontext = {CONTEXT}\nthreads = {options.threads}\n',
    )
    bare, ratios = Bare(str(options.model), options.threads), {}
    async with spawned(home) as wire:
        await wire.call("model/test")
        for number in range(options.rounds + 1):
            for name in options.only or SECTIONS:
                async for figure, above, below in SECTIONS[name](wire, bare, f"{name}-{number}"):
                    ratios.setdefault(figure, []).append([a / b for a, b in zip(above, below, strict=True)])
    # The first round reads the routing and query examples, which happens once for each load of the model.
    return {figure: rounds[1:] for figure, rounds in ratios.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", type=lambda path: Path(path).absolute())
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--only", choices=SECTIONS, action="append")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, FakeSearxng(results_for) as searx:
        ratios = asyncio.run(measure(options, Home(Path(folder)), searx))
    print(f"{'Sidecar ÷ bare: median (range)':<52}{'by the clock':<22}by CPU time")
    for figure, rounds in ratios.items():
        cells = [f"{statistics.median(c):.2f} ({min(c):.2f}-{max(c):.2f})" for c in zip(*rounds, strict=True)]
        print(f"{figure:<52}{cells[0]:<22}{cells[1]}")


if __name__ == "__main__":
    main()
