"""How often routing and follow-up queries are right. See docs/figures.md.

    python -m tests.bench.quality MODEL.gguf [--part tune] [--only routing] [--misses]

Change prompts and rules against `--part tune` alone. The reported part is for the figures.
"""

import argparse
import asyncio
import json

from sidecar.chat.history import Exchange
from sidecar.chat.routing import Router
from sidecar.models.jobs import Load
from sidecar.models.local import LocalModel
from sidecar.privacy.asked import Asked
from sidecar.privacy.guard import Guard
from tests.bench.quality_tally import DATA, Tally, table


async def scrub(text):
    return Guard().scrubbed(text)


async def routing(model, part, tally):
    for line in (DATA / f"routing-{part}.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        searched, needed = (
            await Router(model, Asked(case["prompt"]), [], scrub).needs_search(),
            case["needs_search"],
        )
        tally.add("routing right", searched == needed, case)
        tally.add(f"  searched when {'needed' if needed else 'not needed'}", searched)


async def follow_ups(model, part, tally):
    for question, answer, message, needed, words, stale in table("follow-ups", part)["rows"]:
        router = Router(model, Asked(message), [Exchange(question, answer, question)], scrub)
        tally.add("follow-up routed right", await router.needs_search() == needed, message)
        if needed:
            query = (await router.query()).lower()
            is_whole = all(word.lower() in query for word in words)
            tally.add("follow-up query has its subject", is_whole, (message, query))
            tally.add(
                "  and nothing stale",
                is_whole and not any(w.lower() in query for w in stale),
                (message, query),
            )


SECTIONS = {"routing": routing, "follow-ups": follow_ups}


async def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("--part", choices=["tune", "report"], default="report")
    parser.add_argument("--only", choices=SECTIONS, action="append")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    model, tally = LocalModel(Load(options.model, 2048, options.threads), lambda: None), Tally()
    try:
        for name in options.only or SECTIONS:
            await SECTIONS[name](model, options.part, tally)
    finally:
        await model.aclose()
    if options.misses:
        print(*tally.misses, sep="\n")
    for figure, (happened, total) in tally.counts.items():
        print(f"{figure:<56}{happened:>4} of {total:<4}{happened / total:>7.1%}")


if __name__ == "__main__":
    asyncio.run(main())
