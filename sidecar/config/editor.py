"""Saving the user's file: lock, read again, change, validate, and replace it whole."""

import codecs
import re
from collections.abc import AsyncIterator, Mapping, MutableMapping
from contextlib import asynccontextmanager
from typing import Any

from sidecar.config.files import ConfigFiles, read_file
from sidecar.config.problem import blaming_request
from sidecar.config.snapshot import Config
from sidecar.config.validate import check_user_file, parse_toml, parse_user_file
from sidecar.protocol.errors import SidecarError
from sidecar.storage.files import locked, replace_file

# tomlkit can leave a table's header right under the last value of another.
_CROWDED_HEADER = re.compile(rb"^([\w-]+ = [^\n]+\n)(\[[^\n]+\])$", re.MULTILINE)


class Edit:
    """Changes to the user's file that keep its comments and layout. Nothing is written until `commit`."""

    def __init__(self, files: ConfigFiles) -> None:
        import tomlkit

        self._path, self._saves = files.user_path, files.saves
        self._original = files.read(self._path) or b""
        if self._saves.doubts(self._path):
            raise self._conflict()
        self.before = Config(
            user=parse_user_file(self._path, self._original), organisations=files.organisations()
        )
        self._document = tomlkit.parse(self._original.decode("utf-8-sig").replace("\r\n", "\n"))

    def update(self, *table_path: str, values: Mapping[str, object]) -> None:
        """Set keys in a table, which is made if need be. None removes a key."""
        import tomlkit

        if not any(value is not None for value in values.values()) and self._find(table_path) is None:
            return
        # Among dotted keys at the top of the file, a new header would swallow the keys that follow it.
        top = table_path[0]
        inline = top in self._document and not re.search(rf"^\s*\[\W*{top}", self._document.as_string(), re.M)
        # Each is found from the top: tomlkit's view of a table whose parts lie apart goes stale.
        for depth, name in enumerate(table_path):
            self._find(table_path[:depth]).setdefault(name, tomlkit.inline_table() if inline else {})
        table: MutableMapping[str, Any] = self._find(table_path)
        for key, value in values.items():
            if value is None:
                table.pop(key, None)
            elif table.get(key) != value:
                table[key] = value

    def remove_table(self, *table_path: str) -> None:
        """tomlkit counts the comments above the next table as part of this one, so they are moved out."""
        import tomlkit
        from tomlkit.items import Table

        parent, name = self._find(table_path[:-1]), table_path[-1]
        if parent is None or name not in parent:
            return
        following = _trailing_comments(parent[name].as_string()) if isinstance(parent[name], Table) else ""
        before = self._document.as_string()
        del parent[name]
        after = self._document.as_string()
        if following:
            cut = _start_of_difference(before, after)
            self._document = tomlkit.parse(after[:cut] + following + after[cut:])

    def check(self) -> Config:
        """The config as it would be. Since it was valid before, any fault is the request's."""
        with blaming_request():
            user = check_user_file(self._path, parse_toml(self._path, self._content()))
        return Config(user=user, organisations=self.before.organisations)

    async def commit(self) -> None:
        self.check()
        if (read_file(self._path) or b"") != self._original:
            raise self._conflict()
        if (content := self._content()) != self._original:
            await replace_file(self._path, content)
            self._saves.trust(self._path, len(content))

    def _conflict(self) -> SidecarError:
        return SidecarError("conflict", f"{self._path} was edited during this save.", "Save again.")

    def _find(self, table_path: tuple[str, ...]) -> Any:
        table: Any = self._document
        for name in table_path:
            table = None if table is None else table.get(name)
        return table

    def _content(self) -> bytes:
        written = self._original.replace(b"\r\n", b"\n")

        def set_apart(header: re.Match[bytes]) -> bytes:
            return header[0] if header[0] in written else header[1] + b"\n" + header[2]

        content = _CROWDED_HEADER.sub(set_apart, self._document.as_string().encode())
        if b"\r\n" in self._original:
            content = content.replace(b"\n", b"\r\n")
        return codecs.BOM_UTF8 + content if self._original.startswith(codecs.BOM_UTF8) else content


@asynccontextmanager
async def editing(files: ConfigFiles) -> AsyncIterator[Edit]:
    async with locked(files.user_path):
        await files.settled()  # Editing a half-saved file would lose the rest of it.
        yield Edit(files)


def _trailing_comments(table: str) -> str:
    lines = table.splitlines(keepends=True)
    start = len(lines)
    while start and lines[start - 1].strip()[:1] in ("", "#"):
        start -= 1
    return "".join(lines[start:]).lstrip("\n")


def _start_of_difference(before: str, after: str) -> int:
    """The offset of the first line that differs."""
    offset = 0
    for old, new in zip(before.splitlines(keepends=True), after.splitlines(keepends=True), strict=False):
        if old != new:
            break
        offset += len(old)
    return offset
