"""Who may use the WebSocket: whoever holds this run's token, a single-use code, or a browser's pass."""

import asyncio
import secrets
import time
from pathlib import Path

import msgspec

from sidecar.admin.tokens import digest_of
from sidecar.protocol.errors import SidecarError
from sidecar.storage.files import locked, replace_file

CODE_SECONDS = 5 * 60
PASS_SECONDS = 7 * 24 * 60 * 60


class _Pass(msgspec.Struct, frozen=True):
    """A browser keeps its pass under the page's origin, so it is good for that port alone."""

    digest: str
    port: int
    expires: float


class Admission:
    """Secrets are compared by digest, so neither a comparison's time nor the pass file gives one away."""

    def __init__(self, pass_file: Path) -> None:
        self.token = secrets.token_urlsafe()
        self._pass_file = pass_file
        self._code_expiries: dict[str, float] = {}

    def issue_code(self) -> str:
        now, code = time.time(), secrets.token_urlsafe()
        self._code_expiries = {digest: end for digest, end in self._code_expiries.items() if end > now}
        self._code_expiries[digest_of(code)] = now + CODE_SECONDS
        return code

    async def issue_pass(self, port: int) -> str:
        secret = secrets.token_urlsafe()
        async with locked(self._pass_file):
            passes = [*await self._passes(), _Pass(digest_of(secret), port, time.time() + PASS_SECONDS)]
            await replace_file(self._pass_file, msgspec.json.encode(passes))
        return secret

    async def last_port(self) -> int | None:
        """Where the browser that was let in last will look for the daemon."""
        passes = await self._passes()
        return passes[-1].port if passes else None

    async def check(self, offered: str | None, port: int) -> None:
        digest = digest_of(offered or "")
        if digest == digest_of(self.token) or self._code_expiries.pop(digest, 0) > time.time():
            return
        if not any((held.digest, held.port) == (digest, port) for held in await self._passes()):
            raise SidecarError(
                "unauthorized",
                "The token is missing, wrong or no longer valid.",
                "In a browser, run `sidecar ui`. From a program, send the content of the token file that "
                "`sidecar status` names as `initializationOptions.token`.",
            )

    async def _passes(self) -> list[_Pass]:
        """Those that have not expired, oldest first. A missing or damaged file lets nobody in."""
        try:
            passes = msgspec.json.decode(
                await asyncio.to_thread(self._pass_file.read_bytes), type=list[_Pass]
            )
        except (OSError, ValueError):
            return []
        return [held for held in passes if held.expires > time.time()]
