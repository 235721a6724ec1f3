"""Fuzz Sidecar's own parsers with atheris: `python -m tests.faults.fuzz`."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.faults.fuzz_seeds import seeds_of
from tests.faults.fuzz_targets import TARGETS

_ROOT = Path(__file__).parents[2]
_SLOW_ON_LONG_INPUT = ("framing", "md", "html", "html_tags", "rst")


def fuzz(target, budget, seed=1):
    """The number of inputs tried. `budget` is libFuzzer's `-runs=N` or `-max_total_time=S`."""
    with tempfile.TemporaryDirectory() as scratch:
        corpus = Path(scratch, "corpus")
        corpus.mkdir()
        for number, content in enumerate(seeds_of(target)):
            (corpus / str(number)).write_bytes(content)
        finding = Path(scratch, "finding")
        flags = [budget, f"-seed={seed}", "-timeout=30", f"-exact_artifact_path={finding}"]
        flags.append(f"-max_len={1000 if target in _SLOW_ON_LONG_INPUT else 10_000}")
        done = subprocess.run(
            [sys.executable, "-m", "tests.faults.fuzz_one", target, *flags, corpus],
            cwd=_ROOT,
            env=os.environ | {"PYTHONHASHSEED": "0", "TMPDIR": scratch},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )
        if done.returncode:
            report = done.stdout[done.stdout.find("Uncaught Python exception") :].partition("==ERROR")[0]
            found = finding.read_bytes() if finding.exists() else None
            raise AssertionError(f"{report if len(report) > 1 else done.stdout[-3000:]}\nInput: {found!r}")
    return int(re.search(r"Done (\d+) runs", done.stdout)[1])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=TARGETS, help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=int, default=60, help="for each target")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    failed = False
    for target in options.targets:
        try:
            runs = fuzz(target, f"-max_total_time={options.seconds}", options.seed)
            print(f"{target}: {runs:,} inputs", flush=True)
        except AssertionError as finding:
            print(f"{target}: {finding}", flush=True)
            failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
