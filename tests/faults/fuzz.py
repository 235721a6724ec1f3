"""Fuzz Sidecar's own parsers with atheris: `python -m tests.faults.fuzz`."""

import argparse
import json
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


def fuzz(targets, budget, seed=1):
    """For each target, the number of inputs tried, or as text what was found.

    `budget` is libFuzzer's `-runs=N` or `-max_total_time=S`.
    """
    with tempfile.TemporaryDirectory() as scratch:
        flags = {target: _prepare(Path(scratch, target), target, budget, seed) for target in targets}
        done = subprocess.run(
            [sys.executable, "-m", "tests.faults.fuzz_runner", scratch, json.dumps(flags)],
            cwd=_ROOT,
            env=os.environ | {"PYTHONHASHSEED": "0", "TMPDIR": scratch},
            capture_output=True,
            errors="replace",
        )
        assert done.returncode == 0, done.stderr
        return {target: _outcome(Path(scratch, target)) for target in targets}


def _prepare(folder, target, budget, seed):
    (corpus := folder / "corpus").mkdir(parents=True)
    for number, content in enumerate(seeds_of(target)):
        (corpus / str(number)).write_bytes(content)
    return [
        budget,
        f"-seed={seed}",
        "-timeout=30",
        f"-exact_artifact_path={folder / 'finding'}",
        f"-max_len={1000 if target in _SLOW_ON_LONG_INPUT else 10_000}",
        str(corpus),
    ]


def _outcome(folder):
    log, finding = (folder / "log").read_text(errors="replace"), folder / "finding"
    if (done := re.search(r"Done (\d+) runs", log)) and not finding.exists():
        return int(done[1])
    report = log[log.find("Uncaught Python exception") :].partition("==ERROR")[0]
    found = finding.read_bytes() if finding.exists() else None
    return f"{report if len(report) > 1 else log[-3000:]}\nInput: {found!r}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=TARGETS, help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=int, default=60, help="for each target")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    failed = False
    for target in options.targets:
        outcome = fuzz([target], f"-max_total_time={options.seconds}", options.seed)[target]
        print(
            f"{target}: {outcome:,} inputs" if isinstance(outcome, int) else f"{target}: {outcome}",
            flush=True,
        )
        failed |= isinstance(outcome, str)
    sys.exit(failed)


if __name__ == "__main__":
    main()
