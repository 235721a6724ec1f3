"""The tokens that open the HTTP APIs. The file holds only digests, so reading it gives no token away."""

import hashlib
import re
import secrets
from collections.abc import Callable
from pathlib import Path

import msgspec

from sidecar.protocol.errors import SidecarError
from sidecar.protocol.tokens import NewToken, TokenInfo, TokenList
from sidecar.sessions.records import now
from sidecar.storage.faults import storage_fault
from sidecar.storage.files import locked, replace_file
from sidecar.text import clean_line

_VERSION = 1
_NAME = re.compile(r"\w[\w. -]{0,63}")


class _Stored(msgspec.Struct, frozen=True):
    name: str
    digest: str
    created: str


class _Versioned(msgspec.Struct, frozen=True):
    version: int


class _TokenFile(_Versioned, frozen=True):
    tokens: list[_Stored]


class Tokens:
    """The file is read for each use, so a token that another process revokes stops working at once."""

    def __init__(self, path: Path, on_change: Callable[[], None]) -> None:
        self._path = path
        self._on_change = on_change

    def is_valid(self, token: str) -> bool:
        digest = digest_of(token)
        return any(each.digest == digest for each in self._read())

    async def create(self, name: str) -> NewToken:
        if not _NAME.fullmatch(name):
            raise SidecarError(
                "invalid_params",
                "A token's name has up to 64 letters, digits, spaces, dots and hyphens.",
                "Name it after the program that will use it, such as open-webui.",
            )
        token = f"sidecar_{secrets.token_urlsafe()}"
        async with locked(self._path):
            stored = self._read()
            if any(each.name == name for each in stored):
                raise SidecarError(
                    "conflict", f'There is a token named "{name}" already.', "Revoke it, or use another name."
                )
            await self._write([*stored, _Stored(name, digest_of(token), now())])
        return NewToken(token=token)

    async def revoke(self, name: str) -> TokenList:
        async with locked(self._path):
            stored = self._read()
            if len(kept := [each for each in stored if each.name != name]) == len(stored):
                raise SidecarError(
                    "not_found",
                    f'There is no token named "{clean_line(name, 64)}".',
                    "`sidecar token list` shows their names.",
                )
            await self._write(kept)
        return self.listing()

    def listing(self) -> TokenList:
        return TokenList(tokens=[TokenInfo(name=each.name, created=each.created) for each in self._read()])

    def _read(self) -> list[_Stored]:
        try:
            content = self._path.read_bytes()
            if msgspec.json.decode(content, type=_Versioned).version > _VERSION:
                raise SidecarError("storage", f"{self._path} is from a newer Sidecar.", "Upgrade Sidecar.")
            return msgspec.json.decode(content, type=_TokenFile).tokens
        except FileNotFoundError:
            return []
        except OSError as error:
            raise storage_fault("read", self._path, error) from None
        except (ValueError, msgspec.DecodeError):
            raise SidecarError(
                "storage", f"{self._path} is damaged.", "Delete it, and create the tokens again."
            ) from None

    async def _write(self, tokens: list[_Stored]) -> None:
        await replace_file(self._path, msgspec.json.encode(_TokenFile(_VERSION, tokens)))
        self._on_change()


def digest_of(secret: str) -> str:
    """Secrets are compared by digest, so the time that a comparison takes gives nothing away."""
    return hashlib.sha256(secret.encode(errors="surrogatepass")).hexdigest()
