"""A folder of documents, searched through a daemon's protocol."""

from sidecar.search.folder.index import Index


class Library:
    """`call(method, **params)` makes one request of the daemon that runs in `home`."""

    def __init__(self, root, home, call):
        self.folder = root.resolve() / "docs"
        self.folder.mkdir()
        self.index = Index.of(self.folder, (), home.path / "cache/folders").path
        self._call = call

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def ask(self, query, exclude=(), **params):
        """The reply, once all is indexed."""
        draft = {"kind": "folder", "path": str(self.folder), "exclude": exclude}
        while True:
            found = self._call("search/query", query=query, draft=draft, **params)
            if "indexing" not in found["outcomes"][0]:
                return found

    def search(self, query, **params):
        return self.ask(query, **params)["results"]

    def find(self, query, **params):
        """The results' URLs, from the folder on."""
        return [hit["url"].removeprefix(f"{self.folder.as_uri()}/") for hit in self.search(query, **params)]
