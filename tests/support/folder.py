"""A folder of documents and its index, searched directly."""

import threading

from sidecar.protocol.search import Filters
from sidecar.providers.base import Query
from sidecar.search.folder import search_folder


class Library:
    def __init__(self, root):
        self.folder = root.resolve() / "docs"
        self.index_dir = root / "index"
        self.folder.mkdir(exist_ok=True)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def search(self, text, count=8, cancelled=None):
        query = Query(text=text, count=count, filters=Filters())
        return search_folder(self.folder, self.index_dir, query, cancelled or threading.Event())

    def find(self, text, count=8):
        """The results' URLs, from the folder on."""
        return [hit.url.removeprefix(f"{self.folder.as_uri()}/") for hit in self.search(text, count)]
