"""How much of a page's content the HTML reader keeps, how much else, and whether its code survives.

    python tests/bench/extraction.py PAGES_FILE [--half first|second] [--worst N]

PAGES_FILE is gzipped JSON Lines. A line has a page's `type`, `url` and `html`, its main `text`, and `code`:
its multi-line `pre` blocks. The halves are split by site, so tune on the first and judge by the second.
"""

import argparse
import gzip
import json
import re
import sys
import time
import zlib
from collections import Counter
from statistics import mean, median
from typing import NamedTuple
from urllib.parse import urlsplit

from sidecar.documents.document import Document
from sidecar.documents.formats import read_document
from sidecar.protocol.errors import SidecarError

TARGETS = {"documentation": (0.96, 0.85), "forum": (0.90, 0.60)}
CODE_TARGET = 0.95


class Score(NamedTuple):
    type: str
    url: str
    recall: float
    precision: float
    exact_blocks: int
    blocks: int
    damaged_misses: int
    seconds: float
    is_blocked: bool


def extract(body):
    try:
        document = read_document(body, "text/html; charset=utf-8")
    except SidecarError as error:
        return "", error.reason
    return document.text if isinstance(document, Document) else "", None


def words(text):
    return Counter(re.findall(r"\w+", text.lower()))


def stripped_lines(text):
    """The file's blocks have lost each line's leading `>` along with its indent, so the text must too."""
    return "\n".join(filter(None, (line.lstrip("> \t").strip() for line in text.splitlines())))


def is_damaged(block):
    """Whether the expected text holds what the reader must drop: controls, or a number on each line."""
    is_numbered = all(line.startswith(str(n)) for n, line in enumerate(block.split("\n"), 1))
    return is_numbered or bool(re.search("[\x80-\x9f]", block))


def score(page):
    body = page["html"].encode(errors="replace")
    started = time.process_time()
    text, reason = extract(body)
    seconds = time.process_time() - started
    found, wanted = words(text), words(page["text"])
    shared = (found & wanted).total()
    lines = stripped_lines(text)
    missed = [block for block in page["code"] if stripped_lines(block) not in lines]
    blocks, damaged = len(page["code"]), sum(map(is_damaged, missed))
    recall, precision = shared / (wanted.total() or 1), shared / (found.total() or 1)
    exact, is_blocked = blocks - len(missed), reason == "blocked"
    return Score(page["type"], page["url"], recall, precision, exact, blocks, damaged, seconds, is_blocked)


def load(path, half=None):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        pages = [json.loads(line) for line in lines]
    return [page for page in pages if half in (None, half_of(page["url"]))]


def half_of(url):
    return ("first", "second")[zlib.crc32(urlsplit(url).netloc.encode()) % 2]


def report(scores):
    """Print the figures, and say whether they meet every target."""
    is_met = True
    for kind, (least_recall, least_precision) in TARGETS.items():
        chosen = [each for each in scores if each.type == kind]
        recall, precision = mean(each.recall for each in chosen), mean(each.precision for each in chosen)
        print(f"  {len(chosen)} {kind} pages: recall {recall:.3f}, precision {precision:.3f}")
        if (read := [each for each in chosen if not each.is_blocked]) != chosen:
            # A saved page may itself be a check for bots, with that check's text as its label.
            kept, clean = mean(each.recall for each in read), mean(each.precision for each in read)
            print(f"    without {len(chosen) - len(read)} refused as blocked: {kept:.3f}, {clean:.3f}")
        is_met &= recall >= least_recall and precision >= least_precision
    exact, blocks = sum(each.exact_blocks for each in scores), sum(each.blocks for each in scores)
    print(f"  exact code blocks: {exact} of {blocks} ({exact / blocks:.1%})")
    damaged = sum(each.damaged_misses for each in scores)
    print(f"  of the {blocks - exact} misses, {damaged} expect control characters or line numbers")
    times = [each.seconds * 1000 for each in scores]
    print(f"  CPU a page: median {median(times):.1f} ms, mean {mean(times):.1f} ms, most {max(times):.0f} ms")
    return is_met and exact / blocks >= CODE_TARGET


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("pages_file")
    parser.add_argument("--half", choices=["first", "second"])
    parser.add_argument(
        "--worst", type=int, default=0, help="list this many of the worst pages by each measure"
    )
    options = parser.parse_args()
    extract(b"<p>This loads the libraries.")
    scores = [score(page) for page in load(options.pages_file, options.half)]
    for key in (lambda s: s.recall, lambda s: s.precision, lambda s: s.exact_blocks - s.blocks):
        for each in sorted(scores, key=key)[: options.worst]:
            print(f"{each.recall:.2f} {each.precision:.2f} {each.exact_blocks}/{each.blocks} {each.url}")
    if not options.half:
        for half in ("first", "second"):
            print(f"{half} half")
            report([each for each in scores if half_of(each.url) == half])
    print(f"{options.half} half" if options.half else "all pages")
    return 0 if report(scores) else 1


if __name__ == "__main__":
    sys.exit(main())
