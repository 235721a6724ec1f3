"""Reading the three files, live: each request reads them again, and only new content is parsed."""

import asyncio
import errno
import os
import stat
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sidecar.config.saving import SaveDetector
from sidecar.config.snapshot import Config, Organisation, Project
from sidecar.config.validate import parse_org_file, parse_project_file, parse_user_file
from sidecar.paths import SYSTEM_ORG_POLICY
from sidecar.protocol.errors import SidecarError

PROJECT_FILE = ".sidecar.toml"

_MAX_BYTES = 2**20
_MOST_SECONDS_IN_DOUBT = 5
_POLL_SECONDS = 0.02
_WITHOUT_BLOCKING = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


class Signature(NamedTuple):
    """What differs once a file has changed."""

    inode: int = 0
    size: int = 0
    changed_ns: int = 0
    error: int | None = None


class ConfigFiles:
    def __init__(self, user_path: Path) -> None:
        self.user_path = user_path
        named = os.environ.get("SIDECAR_ORG_POLICY")
        self._named_policy = Path(named).absolute() if named else None
        self.org_paths = list(dict.fromkeys(filter(None, (SYSTEM_ORG_POLICY, self._named_policy))))
        self.saves = SaveDetector()

    def load(self) -> Config:
        """The files as they are now. Whatever is about to send something must use `settled` instead."""
        user = parse_user_file(self.user_path, self.read(self.user_path) or b"")
        return Config(user=user, organisations=self.organisations())

    def if_settled(self, roots: Sequence[Path]) -> tuple[Config, list[Project]] | None:
        """The config and the rules of the projects in `roots`, or None while one is being saved."""
        try:
            loaded = self.load(), self.projects(roots)
        except SidecarError:
            for path in self._paths(roots):  # The failure may have come before some of them were read.
                self.look_at(path)
            if self._in_doubt(roots):
                return None
            raise
        return None if self._in_doubt(roots) else loaded

    async def settled(self, roots: Sequence[Path] = ()) -> tuple[Config, list[Project]]:
        """As `if_settled`, but it waits for the save to end."""
        deadline = time.monotonic() + _MOST_SECONDS_IN_DOUBT
        while (loaded := self.if_settled(roots)) is None:
            if time.monotonic() > deadline:
                raise SidecarError(
                    "invalid_config",
                    f"{self._in_doubt(roots)} keeps being rewritten, so its rules are not known.",
                    "Try again once it has been saved.",
                )
            await asyncio.sleep(_POLL_SECONDS)
        return loaded

    def organisations(self) -> tuple[Organisation, ...]:
        found = []
        for path in self.org_paths:
            if (content := self.read(path)) is not None:
                found.append(parse_org_file(path, content))
            elif path == self._named_policy:
                raise SidecarError(
                    "invalid_config",
                    f"SIDECAR_ORG_POLICY names {path}, which does not exist.",
                    "Restore that file, or correct the variable.",
                )
        return tuple(found)

    def projects(self, roots: Iterable[Path]) -> list[Project]:
        projects = []
        for root in roots:
            path = root / PROJECT_FILE
            if (content := self.read(path)) is None:
                continue
            if path.is_symlink():
                raise SidecarError("invalid_config", f"{path} is a link.", "Replace it with a regular file.")
            projects.append(parse_project_file(path, content))
        return projects

    def look_at(self, path: Path) -> None:
        """Note a file's size now, so that a later save is noticed, and the wait for this one begins."""
        with suppress(SidecarError):
            self.read(path)

    def read(self, path: Path) -> bytes | None:
        content = read_file(path)
        # Taken after the read, so that a write in between makes the change look newer, never older.
        stamp = signature(path.parent if content is None else path)
        changed = stamp.changed_ns / 10**9 if stamp.error is None else time.time()
        self.saves.observe(path, None if content is None else len(content), stamp, changed)
        return content

    def _paths(self, roots: Sequence[Path]) -> list[Path]:
        return [self.user_path, *self.org_paths, *(root / PROJECT_FILE for root in roots)]

    def _in_doubt(self, roots: Sequence[Path]) -> Path | None:
        return next(filter(self.saves.doubts, self._paths(roots)), None)


def signature(path: Path) -> Signature:
    is_link = False
    try:
        status = path.lstat()
        if is_link := stat.S_ISLNK(status.st_mode):
            status = path.stat()
    except OSError as error:
        return Signature(error=errno.ELOOP if is_link else error.errno)  # A dead link is not an absent file.
    return Signature(status.st_ino, status.st_size, status.st_ctime_ns)


def read_file(path: Path) -> bytes | None:
    """None if there is no such file. A pipe or a device in its place must not block the daemon."""
    try:
        descriptor = os.open(path, _WITHOUT_BLOCKING)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise OSError(errno.EINVAL, "it is not a regular file")
            if status.st_size > _MAX_BYTES:
                raise OSError(errno.EFBIG, "it is larger than 1 MiB")
            return os.read(descriptor, status.st_size)
        finally:
            os.close(descriptor)
    except (FileNotFoundError, NotADirectoryError):
        if not path.is_symlink():
            return None
        why = "it is a broken symbolic link"
    except OSError as error:
        why = error.strerror or "unknown error"
    raise SidecarError("invalid_config", f"{path} cannot be read: {why}.", "Fix or remove that file.")
