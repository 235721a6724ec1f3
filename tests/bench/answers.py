"""Whether reading makes answers better, on questions about the manuals of Python, PostgreSQL and git.

python -m tests.bench.answers prompts                   how often the needed fact is in the prompt
python -m tests.bench.answers answers MODEL.gguf LOG    how often the model's answer names it

Answering takes hours on a small machine, so each answer is added to LOG, and a second run goes on from there.
"""

import argparse
import asyncio
import json
import mimetypes
import re
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import unquote

from tests.bench.folder import QUESTIONS, home_with, manuals, search
from tests.bench.rig import new_home, sidecar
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


def cases_in(name):
    return [json.loads(line) for line in (QUESTIONS / name).read_text().splitlines()]


@asynccontextmanager
async def manuals_on_the_web(folder, cases):
    """An engine with the folder search's ranking and a web engine's snippets, and a site with the pages."""

    def serve(request):
        path = folder / unquote(request.path).lstrip("/")
        return Reply(200, path.read_bytes(), {"Content-Type": mimetypes.guess_type(path)[0] or "text/plain"})

    def as_page(result):
        url = result["url"].partition("#")[0].replace(folder.as_uri(), site.url)
        return Page(result["title"], url, result["snippet"][:SNIPPET_CHARS])

    with home_with(folder) as home:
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


async def count_prompts(folder, name):
    cases = cases_in(name)
    async with manuals_on_the_web(folder, cases) as engine:
        own_folder = f'[providers.manuals]\nkind = "folder"\npath = "{folder}"\n[search]\ndeadline = 600'
        for place, provider in (("web", engine), ("folder", own_folder)):
            with FakeModel() as model, new_home(provider, model.toml(context=4096), ALLOWED) as home:
                async with sidecar(home) as link:
                    await search(link, cases[0]["question"])
                    for way in ("snippets", "reading"):
                        held = 0
                        for case in cases:
                            await ask(link, case["question"], way)
                            prompt = model.bodies[-1]["messages"][-1]["content"]
                            held += bool(re.search(case["needs"], prompt.removesuffix(case["question"])))
                        print(f"{name}, {place}, {way}: {held} of {len(cases)}")


async def count_answers(folder, model, log, threads, ways):
    cases = cases_in("questions.jsonl")
    log.touch()
    done = {
        (row["way"], row["question"]): row["answer"] for row in map(json.loads, log.read_text().splitlines())
    }
    table = f'[model]\npath = "{model}"\nthreads = {threads}\ntemperature = 0\nmax_tokens = {ANSWER_TOKENS}'
    async with manuals_on_the_web(folder, cases) as engine:
        with new_home(engine, table, ALLOWED) as home:
            async with sidecar(home) as link:
                for way, question in ((way, case["question"]) for case in cases for way in ways):
                    if (way, question) not in done:
                        done[way, question] = text = (await ask(link, question, way))["text"]
                        with log.open("a") as file:
                            print(json.dumps({"way": way, "question": question, "answer": text}), file=file)
    for way in ways:
        right = sum(bool(re.search(case["needs"], done[way, case["question"]])) for case in cases)
        print(f"{way}: {right} of {len(cases)}")


async def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("prompts")
    answers = commands.add_parser("answers")
    answers.add_argument("model", type=Path)
    answers.add_argument("log", type=Path)
    answers.add_argument("--threads", type=int, default=1)
    answers.add_argument("--way", choices=WAYS, action="append")
    options = parser.parse_args()
    with manuals() as folder:
        if options.command == "answers":
            ways = options.way or list(WAYS)
            await count_answers(folder, options.model.absolute(), options.log, options.threads, ways)
        else:
            for path in sorted(QUESTIONS.glob("*questions.jsonl")):
                await count_prompts(folder, path.name)


if __name__ == "__main__":
    asyncio.run(main())
