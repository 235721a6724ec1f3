"""Whether reading makes answers better, on questions about the manuals of Python, PostgreSQL and git.

python -m tests.bench.answers prompts QUESTIONS                   how often the needed fact is in the prompt
python -m tests.bench.answers answers QUESTIONS MODEL.gguf LOG    how often the model's answer names it

QUESTIONS is a file in reading_data. An answer takes a minute or more, so each is added to LOG, and a second
run goes on from there.
"""

import argparse
import asyncio
import json
import mimetypes
import re
from contextlib import asynccontextmanager
from pathlib import Path
from statistics import median
from urllib.parse import unquote

from tests.bench.folder import (
    add_options,
    cases_in,
    cpu_seconds,
    embedder_table,
    home_with,
    manuals,
    search,
    wait_for_vectors,
)
from tests.bench.rig import milliseconds, new_home, sidecar
from tests.support.fake_model import FakeModel
from tests.support.http_server import LoopbackServer, Reply
from tests.support.vendors import FakeSearxng, Page

SNIPPET_CHARS = 160
ANSWER_TOKENS = 80
WAYS = {
    "no search": {"mode": "chat", "tools": False},
    "snippets": {"mode": "search", "read": "off"},
    "reading": {"mode": "search", "read": "on"},
}
ALLOWED = """[defaults]
sandbox = false
[policy]
rules = [{ action = "web.search", decision = "allow" }, { action = "web.read", decision = "allow" }]"""


@asynccontextmanager
async def manuals_on_the_web(folder, cache, cases):
    """An engine with the folder search's ranking and a web engine's snippets, and a site with the pages."""

    def serve(request):
        path = folder / unquote(request.path).lstrip("/")
        return Reply(200, path.read_bytes(), {"Content-Type": mimetypes.guess_type(path)[0] or "text/plain"})

    def as_page(result):
        url = result["url"].partition("#")[0].replace(folder.as_uri(), site.url)
        return Page(result["title"], url, result["snippet"][:SNIPPET_CHARS])

    with home_with(folder, cache=cache) as home:
        async with sidecar(home) as link:
            found = {case["question"]: await search(link, case["question"]) for case in cases}
    with LoopbackServer(serve) as site, FakeSearxng(lambda query: [*map(as_page, found[query])]) as engine:
        yield engine.toml("web")


async def ask(link, question, way):
    session = f"{way} {question}"[:128]
    await link.call("session/update", sessionId=session, set=WAYS[way])
    answer = await link.call("chat/send", sessionId=session, text=question, patience=3600)
    assert answer["status"] == "answered", answer
    return answer


def holds_fact(model, case):
    prompt = model.bodies[-1]["messages"][-1]["content"]
    return bool(re.search(case["needs"], prompt.removesuffix(case["question"])))


@asynccontextmanager
async def daemon_with(model_table, cases, options):
    with manuals(options.keep) as (folder, cache):
        if options.web:
            async with manuals_on_the_web(folder, cache, cases) as engine:
                with new_home(engine, embedder_table(options.embedder), model_table, ALLOWED) as home:
                    async with sidecar(home) as link:
                        yield link
        else:
            with home_with(folder, options.embedder, cache, model_table, ALLOWED) as home:
                async with sidecar(home) as link:
                    await wait_for_vectors(link)
                    yield link


async def count_prompts(cases, options):
    with FakeModel() as model:
        async with daemon_with(model.toml(context=4096), cases, options) as link:
            held, times, used = 0, [], cpu_seconds(link)
            for case in cases:
                times.append(await milliseconds(ask(link, case["question"], options.way)))
                held += holds_fact(model, case)
            used = 1000 * (cpu_seconds(link) - used) / len(cases)
    print(f"{held} of {len(cases)}; a turn takes {median(times):.0f} ms, and on average {used:.0f} ms of CPU")


async def count_answers(cases, options):
    options.log.touch()
    done = {row["question"]: row["answer"] for row in cases_in(options.log)}
    table = f'[model]\npath = "{options.model.absolute()}"\nthreads = {options.threads}\ntemperature = 0'
    async with daemon_with(f"{table}\nmax_tokens = {ANSWER_TOKENS}", cases, options) as link:
        for question in (case["question"] for case in cases if case["question"] not in done):
            done[question] = text = (await ask(link, question, options.way))["text"]
            with options.log.open("a") as file:
                print(json.dumps({"question": question, "answer": text}), file=file)
    print(f"{sum(bool(re.search(case['needs'], done[case['question']])) for case in cases)} of {len(cases)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)
    prompts, answers = commands.add_parser("prompts"), commands.add_parser("answers")
    for command, count in ((prompts, count_prompts), (answers, count_answers)):
        command.set_defaults(count=count)
        command.add_argument("questions", type=Path)
        command.add_argument("--web", action="store_true", help="search the manuals as a site, not a folder")
        command.add_argument("--way", choices=WAYS, default="reading")
        add_options(command)
    answers.add_argument("model", type=Path)
    answers.add_argument("log", type=Path)
    answers.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    asyncio.run(options.count(cases_in(options.questions), options))


if __name__ == "__main__":
    main()
