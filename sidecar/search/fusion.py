"""Reciprocal rank fusion, as a pure function."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction

from msgspec.structs import replace

from sidecar.protocol.search import Result
from sidecar.search.cleaning import Page, page_of

_K = 60  # From Cormack, Clarke and Büttcher, SIGIR 2009.

# A result, after its rank and its provider's place in the user's order.
_Sighting = tuple[int, int, Result]


def fuse(rankings: Sequence[Sequence[Result]]) -> list[Result]:
    """`rankings` are in the user's order. Ties go to the best single rank, then to that order."""
    pages: dict[Page | None, list[_Sighting]] = defaultdict(list)
    for place, ranking in enumerate(rankings):
        for rank, result in enumerate(ranking, 1):
            pages[page_of(result.url)].append((rank, place, result))
    return [_merge(sightings) for sightings in sorted(pages.values(), key=_standing)]


def _standing(sightings: list[_Sighting]) -> tuple[Fraction, int, int]:
    # Exact fractions, since floats would break a tie by the order of their sum.
    score = sum((Fraction(1, _K + rank) for rank, _, _ in sightings), Fraction())
    rank, place, _ = min(sightings)
    return -score, rank, place


def _merge(sightings: list[_Sighting]) -> Result:
    best_first = [result for _, _, result in sorted(sightings)]
    return replace(
        best_first[0],
        snippet=next((result.snippet for result in best_first if result.snippet), ""),
        published=next((result.published for result in best_first if result.published), None),
        providers=[name for _, _, result in sightings for name in result.providers],
    )
