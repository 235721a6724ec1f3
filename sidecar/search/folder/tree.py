"""Which files of a folder are its documents, and reading them without leaving it or waiting on a pipe.

No link is followed. It is reported, unless it leads to something that is found anyway.
"""

import os
import re
import stat
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from sidecar.config.provider import is_pattern
from sidecar.documents.formats import is_manual_page, max_bytes_of
from sidecar.protocol.errors import SidecarError

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx", ".mdown", ".mkd", ".qmd", ".rmd", ".ipynb")
HTML_SUFFIXES = (".html", ".htm", ".xhtml")
# The usual ones, for messages.
SUFFIXES = (".md", ".html", ".pdf", ".docx", ".epub", ".ipynb", ".rst", ".txt")
_READ_SUFFIXES = (
    *SUFFIXES, *MARKDOWN_SUFFIXES, *HTML_SUFFIXES, ".rest", ".text", ".adoc", ".asciidoc", ".org", ".tex",
    ".texi", ".texinfo", ".info", ".pod", ".rdoc", ".textile", ".wiki", ".mediawiki", ".creole", ".typ",
)  # fmt: skip
_PLAIN_NAME = re.compile(
    r"(?:readme|install|changelog|changes|history|news|faq|todo|notes|hacking|contributing|authors|license"
    r"|licence|copying|notice|usage|manual|upgrading)(?:\.(?:[a-z]{2}(?<!js|py|sh|rb|go|rs|ts|cs|pl|db)|debian))?"
)
# People expect these to be searched, so they are reported. Code and images are passed over in silence.
_UNREAD_SUFFIXES = (
    ".doc", ".docm", ".dotx", ".odt", ".rtf", ".pages", ".wpd", ".ppt", ".pptx", ".odp", ".xls", ".xlsx",
    ".ods", ".numbers", ".chm", ".mobi", ".azw3", ".fb2", ".djvu", ".ps", ".xps", ".one", ".mht", ".mhtml",
    ".webarchive", ".eml", ".msg",
)  # fmt: skip
_COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")

_DEPENDENCY_FOLDERS = frozenset(
    {"node_modules", "bower_components", "site-packages", "dist-packages", "venv", "__pycache__"}
)
# These mark a virtual environment, a conda environment and a build cache, whatever the folder is called.
_DEPENDENCY_MARKERS = frozenset({"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"})
_VENDOR_MARKERS = frozenset({"modules.txt", "autoload.php", "bundle"})  # Of Go, Composer and Bundler.
_SPHINX_EXTRAS = ("_sources", "_static", "genindex", "py-modindex.html", "search.html")

_CLOCK_TICK = 0.02  # File times are coarse: two writes this close together may get the same one.
_GUARD_FLAGS = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)

_Rules = tuple[tuple[str, GitIgnoreSpec], ...]
"""The patterns that apply in a directory, strongest first, each with the path that it is rooted at."""


class File(NamedTuple):
    """`path` is relative to the folder. `stamp` differs whenever the content may."""

    path: str
    stamp: str
    size: int


class Skipped(NamedTuple):
    cause: str
    path: str


class _Directory:
    """One listing. `prefix` is its path in the folder, which is empty or ends in a slash."""

    def __init__(self, folder: Path, prefix: str, rules: _Rules) -> None:
        # The last dot makes a directory that can be listed, but not entered, fail here.
        with os.scandir(f"{folder}/{prefix}.") as listing:
            self.entries = {entry.name: entry for entry in listing}
        markers = _DEPENDENCY_MARKERS | (_VENDOR_MARKERS if f"/{prefix}".endswith("/vendor/") else set())
        self._is_dependency = (
            bool(prefix) and not markers.isdisjoint(self.entries) and _verdict(rules, prefix) is not False
        )
        if ".gitignore" in self.entries:
            rules = (rules[0], (prefix, _gitignore(folder, prefix)), *rules[1:])
        self.prefix = prefix
        self.rules = rules

    def why_left_out(self, name: str, *, is_directory: bool) -> str | None:
        """Judged by the name alone, so the answer does not reveal whether such a file exists."""
        if name.startswith((".", "~$")):  # Word hides its lock files, which have the document's suffix.
            return "it is hidden"
        if not is_directory and not _is_document(name.lower()):
            return f"its name is not that of a document, such as {', '.join(SUFFIXES)}"
        if (verdict := _verdict(self.rules, f"{self.prefix}{name}{'/' if is_directory else ''}")) is not None:
            return "`exclude` or a .gitignore leaves it out" if verdict else None
        if self._is_dependency or name in _DEPENDENCY_FOLDERS:
            return "it is in a folder of dependencies"
        if "searchindex.js" in self.entries and name.startswith(_SPHINX_EXTRAS):
            return "it only repeats or lists the pages of a Sphinx manual"
        return None


def walk(folder: Path, exclude: Sequence[str]) -> tuple[list[File], list[Skipped]]:
    """The documents, and what may hold more but cannot be searched."""
    files: list[File] = []
    skipped: list[Skipped] = []
    links: dict[str, Path] = {}
    walked = set()
    pending = [("", _first_rules(exclude))]
    while pending:
        prefix, rules = pending.pop()
        try:
            directory = _Directory(folder, prefix, rules)
        except OSError as error:
            if not prefix:
                raise SidecarError(
                    "invalid_config",
                    f"The folder {folder} cannot be searched: {error.strerror}.",
                    "Check the provider's path, and that you may read what is in it.",
                ) from error
            if not isinstance(error, FileNotFoundError):
                skipped.append(Skipped("It is a folder that cannot be listed.", prefix))
            continue
        walked.add(folder / prefix)
        for name, entry in directory.entries.items():
            with suppress(OSError):  # It vanished meanwhile.
                is_directory = entry.is_dir()
                if directory.why_left_out(name, is_directory=is_directory):
                    continue
                if entry.is_symlink():
                    links[prefix + name] = Path(os.path.realpath(entry))
                elif is_directory:
                    pending.append((f"{prefix}{name}/", directory.rules))
                elif stat.S_ISREG((info := entry.stat(follow_symlinks=False)).st_mode):
                    stamp = f"{info.st_size} {info.st_mtime_ns} {info.st_ctime_ns} {info.st_ino}"
                    files.append(File(prefix + name, stamp, info.st_size))
    walked |= {folder / file.path for file in files if links}
    for path, target in links.items():
        if not target.is_relative_to(folder):
            skipped.append(Skipped("It is a link that leads out of the folder.", path))
        elif target not in walked:
            skipped.append(Skipped("It is a link to something that is missing or left out.", path))
    return files, skipped


def why_not_walked(folder: Path, exclude: Sequence[str], names: Sequence[str]) -> str | None:
    """Takes the same steps as `walk`, but only towards the file at the end of `names`."""
    prefix, rules = "", _first_rules(exclude)
    for depth, name in enumerate(names, 1):
        try:
            directory = _Directory(folder, prefix, rules)
        except OSError as error:
            return f"its folder cannot be listed ({error.strerror})"
        if cause := directory.why_left_out(name, is_directory=depth < len(names)):
            return cause
        if name not in directory.entries:
            return "there is no such file"
        if directory.entries[name].is_symlink():
            return "it is reached through a symbolic link"
        prefix, rules = f"{prefix}{name}/", directory.rules
    return None if names else "it is the folder itself"


def read(folder: Path, path: str) -> bytes:
    if path.lower().endswith(_UNREAD_SUFFIXES):
        raise SidecarError("bad_reply", "Its format cannot be read. Save it as PDF, HTML or text.")
    if path.lower().endswith(_COMPRESSED_SUFFIXES):
        raise SidecarError("bad_reply", "It is compressed. Unpack it first.")
    limit = max_bytes_of(path)
    try:
        # The flags matter if a link or a pipe has taken the file's place since the walk.
        with open(folder / path, "rb", opener=lambda name, flags: os.open(name, flags | _GUARD_FLAGS)) as raw:
            info = os.fstat(raw.fileno())
            if not stat.S_ISREG(info.st_mode):
                raise SidecarError("bad_reply", "It is not a regular file.")
            if info.st_size > limit:
                raise SidecarError("too_large", f"It is larger than {limit >> 20} MiB.")
            if 0 <= (age := time.time() - info.st_ctime) < _CLOCK_TICK:
                time.sleep(_CLOCK_TICK - age)  # Any later write now changes the stamp.
            return raw.read(info.st_size)
    except OSError as error:
        raise SidecarError("bad_reply", f"It cannot be opened: {error.strerror}.") from error


def _is_document(name: str) -> bool:
    if name.endswith(_COMPRESSED_SUFFIXES):
        name = name.rpartition(".")[0]
    return (
        name.endswith(_READ_SUFFIXES + _UNREAD_SUFFIXES)
        or is_manual_page(name)
        or bool(_PLAIN_NAME.fullmatch(name))
    )


def _first_rules(exclude: Sequence[str]) -> _Rules:
    return (("", GitIgnoreSpec.from_lines(exclude)),)


def _verdict(rules: _Rules, path: str) -> bool | None:
    """True if a pattern leaves the path out, False if a `!` pattern brings it back, None if none matches."""
    for root, spec in rules:
        if spec.patterns and (verdict := spec.check_file(path.removeprefix(root)).include) is not None:
            return verdict
    return None


def _gitignore(folder: Path, prefix: str) -> GitIgnoreSpec:
    """Like git, this passes over a line that is no valid pattern, and a file that cannot be read."""
    lines = []
    with suppress(SidecarError):
        lines = read(folder, f"{prefix}.gitignore").decode("utf-8-sig", "surrogateescape").splitlines()
    return GitIgnoreSpec.from_lines(filter(is_pattern, lines))
