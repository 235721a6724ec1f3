"""What providers share in mapping Sidecar's filters to their own."""

import re
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from sidecar.protocol.search import FilterName, Filters, Recency

_Value = TypeVar("_Value")

_DAYS: dict[Recency, int] = {"day": 1, "week": 7, "month": 31, "year": 365}


def present(**fields: _Value | None) -> dict[str, _Value]:
    return {name: value for name, value in fields.items() if value is not None}


def ignored(
    filters: Filters,
    *,
    recency: bool = True,
    language: bool = True,
    region: bool = True,
    safe_search: bool = True,
    domains: bool = True,
) -> tuple[FilterName, ...]:
    """The filters that were asked for and not sent. Each keyword says whether that one was sent."""
    missed: dict[FilterName, object] = {
        "recency": filters.recency and not recency,
        "language": filters.language and not language,
        "region": filters.region and not region,
        "safeSearch": filters.safe_search is not None and not safe_search,
        "includeDomains": filters.include_domains and not domains,
        "excludeDomains": filters.exclude_domains and not domains,
    }
    return tuple(name for name, was_missed in missed.items() if was_missed)


def start_of(recency: Recency) -> datetime:
    return datetime.now(UTC) - timedelta(days=_DAYS[recency])


def with_sites(text: str, include: tuple[str, ...], exclude: tuple[str, ...]) -> str:
    """The query with `site:` operators, for engines that have no field for domains."""
    wanted = " OR ".join(f"site:{domain}" for domain in include)
    return " ".join(filter(None, (text, wanted, *(f"-site:{domain}" for domain in exclude))))


def as_words(text: str, commands: re.Pattern[str]) -> str:
    """Quote each word that the engine would obey instead of searching for it."""
    return " ".join(f'"{word}"' if commands.fullmatch(word) else word for word in text.split())
