"""The offline provider: a folder of documents, searched through an SQLite FTS5 index that follows it."""

import os
import threading
from pathlib import Path
from urllib.parse import quote

from sidecar.providers.base import Hit, Query
from sidecar.search.folder.index import query_index
from sidecar.search.folder.ranking import rank
from sidecar.search.folder.snippets import snippets_of


def search_folder(folder: Path, index_dir: Path, query: Query, cancelled: threading.Event) -> list[Hit]:
    """Blocks. Once `cancelled` is set it raises `cancelled`, and the next call goes on from there."""
    folder = Path(os.path.realpath(folder))
    passages, terms = query_index(
        folder, index_dir, cancelled, lambda index: rank(index, query.text, query.count, cancelled)
    )
    snippets = snippets_of([passage.text for passage in passages], terms)
    return [
        Hit(
            title=passage.title,
            url=(folder / passage.path).as_uri() + (f"#{quote(passage.anchor)}" if passage.anchor else ""),
            snippet=snippet,
        )
        for passage, snippet in zip(passages, snippets, strict=True)
    ]
