"""Targets under atheris. It takes a folder, and as JSON each target's flags for libFuzzer."""

import json
import os
import random
import re
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["sidecar"]):
    from tests.faults.fuzz_targets import TARGETS

# A string, a number, a word, or an innermost list or table: the same in JSON and in TOML.
_VALUE = re.compile(rb'"[^"\n]*"|-?\b\d[\d.]*|true|false|null|\[[^][]*\]|\{[^{}]*\}')
_ODD_VALUES = [
    *rb"null true 0 -1 1.5 1e999 nan inf NaN 1979-05-27".split(),
    *rb'[] {} [[]] [{}] [null] {"":0} "" "~x" "\u0000"'.split(),
    b"9" * 30,
    b"9" * 5000,
    b"[" * 1500 + b"]" * 1500,
]
_ODD_PIECES = [
    *rb"\u0000 \u001b[2J \u202e \ud83d \u00df \u0130 \u017f \n".split(),
    *rb"&#0; &#27; &#xd800; % %00 [ ] @ : . .. xn-- / \\".split(),
    b"a" * 300,
]


def mutate(data, max_size, seed):
    """A flipped byte seldom leaves valid JSON, so most changes replace one value instead."""
    rng = random.Random(seed)
    values = list(_VALUE.finditer(data))
    if not values or rng.random() < 0.4:
        return atheris.Mutate(data, max_size)
    value = rng.choice(values)
    if value[0].startswith(b'"') and rng.random() < 0.6:
        inner = value[0][1:-1]
        cut = rng.randint(0, len(inner))
        pieced = inner[:cut] + rng.choice(_ODD_PIECES) + inner[cut:]
        new = b'"%b"' % rng.choice([pieced, atheris.Mutate(inner or b"a", len(inner) + 16)])
    else:
        new = rng.choice([rng.choice(_ODD_VALUES), rng.choice(values)[0]])
    return (data[: value.start()] + new + data[value.end() :])[:max_size]


def run(target, flags, log):
    """In a fork, because atheris never returns, and instrumenting takes longer than a short run."""
    if child := os.fork():
        os.waitpid(child, 0)
        return
    with log.open("wb") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    atheris.Setup([sys.argv[0], *flags], lambda data: target(data), custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    for name, flags in json.loads(sys.argv[2]).items():
        run(TARGETS[name], flags, Path(sys.argv[1], name, "log"))
