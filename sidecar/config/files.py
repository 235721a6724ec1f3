"""Reading the three files, live: each request looks at them again, and only a change is read again."""

import errno
import os
import stat
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from sidecar.config.snapshot import Config, Organisation, Project
from sidecar.config.validate import parse_org_file, parse_project_file, parse_user_file
from sidecar.paths import SYSTEM_ORG_POLICY
from sidecar.protocol.errors import SidecarError

PROJECT_FILE = ".sidecar.toml"

_MAX_BYTES = 2**20
# File systems stamp changes coarsely, so a file changed just now can change again and look the same.
_SETTLING_NS = 2 * 10**9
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
        self._settled: tuple[list[Signature], Config] | None = None

    def load(self) -> Config:
        signatures = [signature(path) for path in (self.user_path, *self.org_paths)]
        if (settled := self._settled) and settled[0] == signatures:
            return settled[1]
        long_ago = time.time_ns() - _SETTLING_NS
        user = parse_user_file(self.user_path, read_file(self.user_path) or b"")
        config = Config(user=user, organisations=self.organisations())
        if all(each.changed_ns < long_ago for each in signatures):
            self._settled = signatures, config
        return config

    def organisations(self) -> tuple[Organisation, ...]:
        found = []
        for path in self.org_paths:
            if (content := read_file(path)) is not None:
                found.append(parse_org_file(path, content))
            elif path == self._named_policy:
                raise SidecarError(
                    "invalid_config",
                    f"SIDECAR_ORG_POLICY names {path}, which does not exist.",
                    "Restore that file, or correct the variable.",
                )
        return tuple(found)


def load_projects(roots: Iterable[Path]) -> list[Project]:
    projects = []
    for root in roots:
        path = root / PROJECT_FILE
        if (content := read_file(path)) is None:
            continue
        if path.is_symlink():
            raise SidecarError("invalid_config", f"{path} is a link.", "Replace it with a regular file.")
        projects.append(parse_project_file(path, content))
    return projects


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
        why = "it is a link to nothing"
    except OSError as error:
        why = error.strerror or "unknown error"
    raise SidecarError("invalid_config", f"{path} cannot be read: {why}.", "Mend or remove that file.")
