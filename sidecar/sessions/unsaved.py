"""Choices that the user has made, and that are not on disk: their write is waiting, or it failed."""

from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakSet

from sidecar.protocol.permissions import SetPermissionParams
from sidecar.protocol.sessions import UpdateSessionParams

Change = UpdateSessionParams | SetPermissionParams


class Unsaved:
    """The changes that one turn or call must obey besides what is stored. They can only restrict it."""

    def __init__(self, changes: dict[object, Change]) -> None:
        self.changes = changes

    def settings_of(self, session_id: str) -> list[UpdateSessionParams]:
        return [
            change
            for change in self.changes.values()
            if isinstance(change, UpdateSessionParams) and change.session_id == session_id
        ]

    def grants(self) -> list[SetPermissionParams]:
        return [change for change in self.changes.values() if isinstance(change, SetPermissionParams)]


class ChangesInFlight:
    """A change whose write fails goes on restricting the work that was requested before that was known.

    Work that is requested later is free of it, since by then the user has been told.
    """

    def __init__(self) -> None:
        self._waiting = Unsaved({})
        self._followers = WeakSet([self._waiting])

    def follow(self) -> Unsaved:
        """Call this before the work first waits. The result is kept up to date for as long as it is held."""
        unsaved = Unsaved(dict(self._waiting.changes))
        self._followers.add(unsaved)
        return unsaved

    @contextmanager
    def writing(self, change: Change) -> Iterator[None]:
        key = object()
        for follower in self._followers:
            follower.changes[key] = change
        try:
            yield
        except BaseException:
            del self._waiting.changes[key]
            raise
        for follower in self._followers:
            del follower.changes[key]
