"""The quality benchmark's data, and its counts."""

import tomllib
from collections import defaultdict
from pathlib import Path

DATA = Path(__file__).parent / "quality_data"


def table(name, part):
    return tomllib.loads((DATA / f"{name}-{part}.toml").read_text(encoding="utf-8"))


class Tally:
    def __init__(self):
        self.counts = defaultdict(lambda: [0, 0])
        self.misses = []

    def add(self, figure, happened, case=None, *, wanted=True):
        self.counts[figure][0] += happened
        self.counts[figure][1] += 1
        if case and happened != wanted:
            self.misses.append(f"{figure}: {case}")
