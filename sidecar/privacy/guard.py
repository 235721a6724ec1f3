"""Noticing something private in text that is about to leave the machine."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from urllib.parse import unquote, unquote_plus, urlsplit

from sidecar.documents.words import is_filler
from sidecar.privacy.asked import Asked, split_pasted
from sidecar.privacy.keys import keys_in
from sidecar.privacy.lines import is_log
from sidecar.privacy.marks import (
    EXCUSE,
    IDENTIFIER,
    KINDS,
    MOST_PIECE_WORDS,
    RUN,
    WORD,
    Lookup,
    address_key,
    digest,
    marks_of,
    public_key,
    stem_key,
    typed_key,
)
from sidecar.privacy.public import Provenance, is_public_name
from sidecar.privacy.sensitive import Leak, What, described, personal_in, sensitive_in, without
from sidecar.protocol.attachments import Attachment
from sidecar.text import clean_line

# This many words in a row from an attachment count as a leak. Three are enough if they look like code.
_RUN_WORDS = 5
_CODE_SIGN = re.compile(r"[=(\[{*]")


class Guard:
    """Knows a chat by its marks. What the user typed is theirs to search for, unless it is sensitive."""

    def __init__(self, *lookups: Lookup) -> None:
        self._lookups = lookups

    @classmethod
    def of(
        cls, attachments: Sequence[Attachment], typed: str = "", provenance: Provenance | None = None
    ) -> "Guard":
        return cls(marks_of(Asked(typed, tuple(attachments)), provenance).with_digests)

    def noticed_in_query(self, query: str) -> str | None:
        """What is private in it, in words for the user."""
        query = unquote(unquote(query))
        if leaks := [*sensitive_in(query), *self._leaks(query)]:
            return described(query, leaks)
        # An app with its own chat shows Sidecar only the query, so that is judged as a message would be.
        is_material = "\n" in query.strip() or (is_log(query) and not query[0].isalpha())
        if is_material and (pasted := split_pasted(query).attachments):
            return f'pasted code or output ("{clean_line(pasted[0].text, 80)}")'
        return None

    def noticed_in_address(self, url: str, *, search_is_on: bool = True) -> str | None:
        """While search is off, the user has left pages on, and their words may lead to one."""
        if self._kinds([key := address_key(url)])[key]:
            return None
        address = urlsplit(url)
        site, path = f"{address.netloc} ", unquote(unquote(address.path))
        parameters = unquote(unquote_plus(address.query)).replace("&", " ")
        text = f"{site}{path} {parameters}"
        leaks = [
            # A site learns nothing from its own name, and `/users/ada` or an id in its path is its own too.
            *(_moved(each, len(site)) for each in personal_in(path) if each.what is not What.HOME),
            *(Leak(*each.span(), What.KEY) for each in keys_in(site + path, known_only=True)),
            *(_moved(each, len(text) - len(parameters)) for each in sensitive_in(parameters)),
            *(each for each in self._leaks(text) if search_is_on or each.what is not What.UNSEARCHED),
        ]
        return described(text, leaks) if leaks else None

    def scrubbed(self, text: str) -> str:
        """`text` without the words that are private."""
        # Removing words brings others together, and those may be private too.
        while leaks := [*sensitive_in(text), *self._leaks(text)]:
            text = without(text, leaks)
        return " ".join(text.split())

    def _leaks(self, text: str) -> Iterator[Leak]:
        if not self._lookups:
            return
        found = list(WORD.finditer(text))
        words = [each[0].casefold() for each in found]
        pieces = {
            (first, last): "".join(words[first:last])
            for first in range(len(words))
            for last in range(first + 1, min(first + MOST_PIECE_WORDS, len(words)) + 1)
        }
        runs = [" ".join(words[first : first + 3]) for first in range(len(words) - 2)]
        stems = [stem_key(text[each.start() : each.end() + (len(each[0]) == 1)]) for each in found]
        kinds = self._kinds(
            [*pieces.values(), *runs, *stems, *map(typed_key, words), *map(public_key, words)]
        )
        typed = [EXCUSE in kinds[typed_key(word)] for word in words]
        public = [
            is_typed or EXCUSE in kinds[public_key(word)] or is_filler(word)
            for word, is_typed in zip(words, typed, strict=True)
        ]
        for (first, last), letters in pieces.items():
            start, end = found[first].start(), found[last - 1].end()
            noticed = [KINDS[kind] for kind in sorted(kinds[letters]) if kind < len(KINDS)]
            if IDENTIFIER in kinds[letters] and " " not in text[start:end]:
                noticed.append(What.NAME)
            is_a_run = last - first == _RUN_WORDS or (
                last - first == 3 and _CODE_SIGN.search(text, start, end)
            )
            if is_a_run and all(RUN in kinds[run] for run in runs[first : last - 2]):
                noticed.append(What.LINE)
            if (
                last - first == 1
                and kinds[stems[first]]
                and not (is_filler(letters) or is_public_name(letters))
            ):
                noticed.append(What.UNSEARCHED)
            for what in noticed:
                is_typed = all(typed[first:last]) and (
                    letters.isalpha() or what not in (What.KEY, What.PASSWORD)
                )
                if not (is_typed or (what in (What.LINE, What.MESSAGE) and all(public[first:last]))):
                    yield Leak(start, end, what)

    def _kinds(self, keys: Sequence[str]) -> defaultdict[str, set[int]]:
        by_digest = {digest(key): key for key in keys}
        kinds: defaultdict[str, set[int]] = defaultdict(set)
        for look_up in self._lookups:
            for mark in look_up(set(by_digest)):
                kinds[by_digest[mark >> 4]].add(mark & 15)
        return kinds


def _moved(leak: Leak, by: int) -> Leak:
    return Leak(leak.start + by, leak.end + by, leak.what)
