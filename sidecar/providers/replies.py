"""Turning a reply's bytes into hits, with no trust in their shape."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import msgspec

from sidecar.providers.base import Hit

# Both are far above what is shown. They bound the work that one reply can cause.
MAX_ROWS = 100
MAX_TEXT_CHARS = 2000

UNUSABLE = Hit(title="", url="", snippet="")


def parse_json(body: bytes) -> object:
    """The body's value, or None if it is not JSON."""
    with suppress(ValueError, RecursionError, msgspec.DecodeError):
        return msgspec.json.decode(body)
    # Half an emoji at the end of one cut snippet, or a NaN score, must not lose the whole reply.
    with suppress(ValueError, RecursionError):
        return json.loads(body.decode("utf-8-sig", "replace"))
    return None


def hits_of(rows: list[object], read_row: Callable[[Mapping[str, Any]], Hit]) -> list[Hit]:
    return [read_row(row) if isinstance(row, dict) else UNUSABLE for row in rows[:MAX_ROWS]]


def hit(
    title: object, url: object, snippet: object, published: object, plain: Callable[[str], str] = str
) -> Hit:
    """A field of the wrong type counts as missing. `plain` takes the vendor's markup out of a text."""
    return Hit(
        title=plain(title[:MAX_TEXT_CHARS]) if isinstance(title, str) else "",
        url=url if isinstance(url, str) else "",
        snippet=plain(snippet[:MAX_TEXT_CHARS]) if isinstance(snippet, str) else "",
        published=_timestamp(published) if published and isinstance(published, str) else None,
    )


def _timestamp(text: str) -> str | None:
    for parse in (datetime.fromisoformat, _parse_mail_date, _parse_prose_date):
        try:
            moment = parse(text)
            if moment.tzinfo:
                moment = moment.astimezone(UTC).replace(tzinfo=None)
        except (ValueError, OverflowError):
            continue
        return moment.isoformat(timespec="seconds") + "Z"
    return None


def _parse_mail_date(text: str) -> datetime:
    from email.utils import parsedate_to_datetime

    return parsedate_to_datetime(text)


def _parse_prose_date(text: str) -> datetime:
    return datetime.strptime(text, "%b %d, %Y")
