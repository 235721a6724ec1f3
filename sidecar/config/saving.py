"""Noticing that a rules file may be in the middle of being saved.

Editors save by emptying a file and writing it again, or by moving it away and creating a new one. For that
moment it has fewer rules than its owner means it to have.
"""

import time
from pathlib import Path
from typing import NamedTuple

SETTLING_SECONDS = 1.0
_SECOND_LOOK_SECONDS = 0.1


class _Doubt(NamedTuple):
    size: int | None
    stamp: object
    looked: float
    seconds_left: float


class SaveDetector:
    """A file that has become empty, shorter or absent is in doubt until it has stayed so for a second."""

    def __init__(self) -> None:
        self._trusted_sizes: dict[Path, int] = {}
        self._doubts: dict[Path, _Doubt] = {}

    def observe(self, path: Path, size: int | None, stamp: object, changed: float) -> None:
        """`stamp` differs after each write, and `changed` is its time.

        For an absent file, `size` is None and the stamp is its folder's.
        """
        # An empty file is in doubt even on first sight, since a new process may meet a save under way.
        has_shrunk = path in self._trusted_sizes if size is None else size < self._trusted_sizes.get(path, 1)
        now, last = time.monotonic(), self._doubts.get(path)
        if not has_shrunk:
            left = 0.0
        elif last and (size, stamp) == (last.size, last.stamp):
            left = last.seconds_left - (now - last.looked)
        elif last and size is None and last.size is None:
            # The file may have come back and gone again, or others may have changed beside it. Starting over
            # would never end in a busy folder, so only the time that was closely watched counts.
            left = last.seconds_left - min(now - last.looked, _SECOND_LOOK_SECONDS)
        else:
            left = self._wait(path, changed)
        if left > 0:
            self._doubts[path] = _Doubt(size, stamp, now, left)
        else:
            self.trust(path, size)

    def _wait(self, path: Path, changed: float) -> float:
        """A file that is being emptied shows its new size before its new time, so its age proves little.

        It counts only on first sight, or every command would wait a second for a file that is kept empty.
        """
        if path in self._trusted_sizes:
            return SETTLING_SECONDS
        return max(SETTLING_SECONDS - max(time.time() - changed, 0), _SECOND_LOOK_SECONDS)

    def trust(self, path: Path, size: int | None) -> None:
        self._doubts.pop(path, None)
        if size is None:
            self._trusted_sizes.pop(path, None)
        else:
            self._trusted_sizes[path] = size

    def doubts(self, path: Path) -> bool:
        return path in self._doubts
