"""HTML on standard input, and its title and readable text on standard output, as a JSON pair.

It is a program because a hostile page can keep a parser busy for an hour, and only a process can be killed.
"""

import json
import signal
import sys

import trafilatura
from trafilatura.utils import decode_file

_ORPHAN_SECONDS = 60


def extract(html: str) -> tuple[str, str]:
    tree = trafilatura.load_html(f"<!doctype html>{html}")  # Without it, a fragment counts as no HTML.
    if tree is None:
        return "", ""
    title = tree.findtext(".//title") or ""
    return title, trafilatura.extract(tree, output_format="markdown", include_comments=False) or ""


if __name__ == "__main__":
    if hasattr(signal, "alarm"):
        signal.alarm(_ORPHAN_SECONDS)
    print(json.dumps(extract(decode_file(sys.stdin.buffer.read()))))
