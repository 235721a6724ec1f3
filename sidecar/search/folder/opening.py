"""Opening a `file:` URL, which works only for a document that a configured folder provider would index."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from sidecar.config.provider import Provider
from sidecar.protocol.errors import SidecarError
from sidecar.search.folder import tree

_FIX = "Use an address that a search of the folder returned."


def read_indexed_file(url: str, folders: Sequence[Provider]) -> tuple[bytes, str]:
    """The file's bytes and its name. Providers that are not folders are passed over. This blocks."""
    wanted = path_of(url)
    cause = "it is not inside a configured folder provider"
    for provider in folders:
        if provider.path is None:
            continue
        # The folder's own path may lead through links. Results name it by where they end.
        folder = Path(os.path.realpath(provider.path))
        for root in filter(wanted.is_relative_to, (folder, provider.path)):
            inside = wanted.relative_to(root)
            if not (refusal := tree.why_not_walked(folder, provider.exclude, inside.parts)):
                return tree.read(folder, inside.as_posix()), inside.name
            cause = refusal
    raise SidecarError("not_permitted", f"That file cannot be opened: {cause}.", _FIX)


def path_of(url: str) -> Path:
    """`..` is resolved in the text, without asking the disk."""
    try:
        parts = urlsplit(url)
        if parts.scheme != "file" or parts.netloc.lower() not in ("", "localhost"):
            raise ValueError(url)
        path = os.fsdecode(unquote_to_bytes(parts.path))
    except ValueError:
        raise SidecarError("invalid_params", "That is not the address of a local file.", _FIX) from None
    return Path(os.path.normpath(path.removeprefix("/") if sys.platform == "win32" else path))
