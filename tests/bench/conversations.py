"""How often the query for a conversation's last message has the right subject. See docs/figures.md.

    python -m tests.bench.conversations MODEL.gguf [--part tune] [--threads 1]

Change the prompt against `--part tune` alone. The reported part is for the figures.
"""

import argparse
import asyncio
import re
import tomllib
from collections import defaultdict
from contextlib import aclosing
from pathlib import Path

from sidecar.chat.history import Exchange
from sidecar.chat.queries import write_query
from sidecar.models.jobs import Load
from sidecar.models.local import LocalModel

DATA = Path(__file__).parent / "quality_data"


def has_subject(query, case):
    found = [bool(re.search(pattern, query, re.IGNORECASE)) for pattern in case["subject"] + case["wrong"]]
    return found == [True] * len(case["subject"]) + [False] * len(case["wrong"])


async def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("--part", choices=["tune", "report"], default="report")
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    cases = tomllib.loads((DATA / f"conversations-{options.part}.toml").read_text(encoding="utf-8"))
    figures = defaultdict(list)
    async with aclosing(LocalModel(Load(options.model, 2048, options.threads), lambda: None)) as model:
        for case in cases["conversations"]:
            history = []
            for question, answer in case["turns"]:  # As in Search mode, each earlier turn had its own query.
                history.append(Exchange(question, answer, await write_query(model, question, history)))
            query = await write_query(model, case["message"], history)
            is_right = has_subject(query, case)
            print(f"{'ok  ' if is_right else 'MISS'} {case['message']} -> {query}", flush=True)
            figures["right subject"].append(is_right)
            figures["right subject, and the point kept"].append(
                is_right and bool(re.search(case["point"], query, re.IGNORECASE))
            )
            figures[f"right subject: {case['refers_to']}"].append(is_right)
    for name, outcomes in sorted(figures.items()):
        print(f"{name:<40}{sum(outcomes):>3} of {len(outcomes)}")


if __name__ == "__main__":
    asyncio.run(main())
