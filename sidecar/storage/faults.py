"""Naming the cause of a storage fault, and its fix."""

import errno
import os
import sqlite3
from pathlib import Path

import msgspec

from sidecar.protocol.errors import SidecarError

_FULL = "the disk is full", "Free some space, then try again."
_LOCKED = "another program has it locked", "Close that program or let it finish, then try again."
_READ_ONLY = "it is read-only", "Make it and its folder writable, or set SIDECAR_HOME to another folder."
_NOT_PERMITTED = "access is not permitted", "Check the owner and permissions of the file and its folder."
_DAMAGED = "it is damaged", "Stop Sidecar, then restore the file from a backup or move it away."
_BAD_RECORD = "a record in it is not valid", "Delete the chat that fails. The others are not affected."
_REFUSED = "the disk refused the operation", "Check for a quota, a limit on file size or a failing disk."

_BY_ERRNO = {
    errno.ENOSPC: _FULL,
    errno.EDQUOT: _FULL,
    errno.EROFS: _READ_ONLY,
    errno.EACCES: _NOT_PERMITTED,
    errno.EPERM: _NOT_PERMITTED,
}
_BY_SQLITE_CODE = {
    sqlite3.SQLITE_FULL: _FULL,
    sqlite3.SQLITE_IOERR_SHMSIZE: _FULL,
    sqlite3.SQLITE_BUSY: _LOCKED,
    sqlite3.SQLITE_LOCKED: _LOCKED,
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_PERM: _NOT_PERMITTED,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_IOERR: _REFUSED,
}


def storage_fault(verb: str, path: Path, error: Exception) -> SidecarError:
    cause, fix = _cause(path, error) or (
        getattr(error, "strerror", None) or str(error),
        "Check the file and its folder, then try again.",
    )
    return SidecarError("storage", f"Could not {verb} {path}: {cause}.", fix)


def primary_code(error: Exception) -> int:
    """SQLite's result code, without the detail in its upper bits."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _cause(path: Path, error: Exception) -> tuple[str, str] | None:
    if isinstance(error, msgspec.DecodeError):
        return _BAD_RECORD
    if isinstance(error, TimeoutError):
        return _LOCKED
    if isinstance(error, OSError):
        return _BY_ERRNO.get(error.errno or 0)
    if primary_code(error) == sqlite3.SQLITE_CANTOPEN:  # SQLite does not say why.
        if not os.access(path, os.R_OK):
            return _NOT_PERMITTED
        return None if os.access(path.parent, os.W_OK) else _READ_ONLY
    exact = _BY_SQLITE_CODE.get(getattr(error, "sqlite_errorcode", 0))
    return exact or _BY_SQLITE_CODE.get(primary_code(error))
