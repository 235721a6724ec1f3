"""The fields of a reply that OpenAI's form does not have, put together so that they can be sent back.

Servers keep a model's thinking, or a signature of it, in fields of their own, and refuse the request after a
tool call if those are missing. So every such field is kept, whatever its name.
"""

import re
from collections.abc import Collection

from sidecar.models.base import Json

# Text is streamed in pieces. Labels, such as a type or a format, come whole and may be repeated.
# Only the name tells a repeated label from a text that begins with the same piece twice.
_STREAMED = re.compile(r"(?:reasoning|thinking|thought|text|summary|content)$")


def gather(echo: Json, piece: Json, known: Collection[str] = ()) -> None:
    """Add one event's fields to `echo`, except the `known` ones."""
    for name, value in piece.items():
        if name in known or value is None:
            continue
        match echo.get(name), value:
            case str(before), str():
                echo[name] = before if value == before and not _STREAMED.search(name) else before + value
            case dict(fields), dict():
                gather(fields, value)
            case list(items), list():
                for item in value:
                    _append(items, item)
            case _:
                echo[name] = value


def _append(items: list[object], item: object) -> None:
    """A signature covers a whole block of thinking, so the pieces that share an index are joined."""
    last = items[-1] if items else None
    if (
        isinstance(last, dict)
        and isinstance(item, dict)
        and "index" in item
        and all(last.get(name) == item.get(name) for name in ("index", "type"))
        and item.get("id") in (None, last.get("id"))
    ):
        gather(last, item)
    else:
        items.append(item)
