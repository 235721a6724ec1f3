"""Noticing a part of the user's attachments, or a secret, in text that is about to leave the machine.

Text is compared as words in lower case, so that spacing, punctuation and URL escapes hide nothing.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote

from sidecar.privacy.errors import error_lines, language_of
from sidecar.privacy.general import general_part, is_error_code
from sidecar.privacy.secrets import known_secrets_in, long_words_in, secrets_in
from sidecar.privacy.shapes import HOME_PATH, HOST, NAMED_VALUE, PATH, QUOTED, inside
from sidecar.protocol.attachments import Attachment
from sidecar.text import clean_text

# This many words in a row from an attachment count as a leak. Fewer are enough if they look like code.
_RUN_WORDS = 5
_RUN_WORDS_OF_CODE = 3
_CODE_SIGN = re.compile(r"[=(\[{*]")
_LEAST_VALUE_CHARS = 4
_LEAST_LINE_CHARS = 8
_MOST_PIECE_WORDS = 12
_WORD = re.compile(r"[^\W_]+")
_QUALIFIED_NAME = re.compile(r"\s{0,80}[A-Za-z_]{1,40}(?:(?:\.|::)[A-Za-z_]\w{0,40}){1,4}\s{0,80}")
_ODD_WORD = re.compile(r"\b(?:\d{6,}|(?=[a-z]*+\d)(?=\d*+[a-z])[a-z\d]{8,})\b")
# A traceback shows a line of source after each such place, and a library's source is public.
_LIBRARY_FRAME = re.compile(r'\s*File ".*[/\\](?:site-packages|dist-packages|python3\.\d+|Lib)[/\\]|node:\w')

_SECRET = "something that looks like a key or a password"
_LINE = "a line of what you attached"
_VALUE = "a value from what you attached"
_PATH = "a path from what you attached"
_HOST = "a host from what you attached"


class Leak(NamedTuple):
    start: int
    end: int
    what: str


class Guard:
    """What the user typed outside any attachment is theirs to search for, unless it is a secret."""

    def __init__(self, attachments: Sequence[Attachment] = (), typed: str = "") -> None:
        self._pieces: dict[str, str] = {}
        lines = [line for attachment in attachments for line in self._add(attachment)]
        self._lines = " " + " \n ".join(lines) + " "
        self._pieces |= dict.fromkeys(_ODD_WORD.findall(self._lines), _VALUE)
        self._public = f" {_joined(' '.join([typed, *filter(None, map(language_of, attachments))]))} "

    @property
    def is_empty(self) -> bool:
        return not self._pieces

    def leak_in(self, text: str, *, is_url: bool = False) -> str | None:
        """The first private thing in a query or a URL, in words for the user."""
        text = unquote(unquote(text))
        secrets = known_secrets_in(text) + secrets_in(text.partition("?")[2]) if is_url else secrets_in(text)
        return _SECRET if secrets else next((leak.what for leak in self._leaks(text)), None)

    def scrubbed(self, text: str) -> str:
        """`text` without the words that are private."""
        for secret in secrets_in(text):
            text = re.sub(rf"\S*{re.escape(secret)}\S*", " ", text)
        text = HOME_PATH.sub(" ", text)
        # Removing words brings others together, and those may match the attachment too.
        while leaks := list(self._leaks(text)):
            words = re.finditer(r"\S+", text)
            text = " ".join(
                word[0]
                for word in words
                if not any(leak.start < word.end() and word.start() < leak.end for leak in leaks)
            )
        return " ".join(text.split())

    def _leaks(self, text: str) -> Iterator[Leak]:
        found = list(_WORD.finditer(text))
        words = [each[0].casefold() for each in found]
        for first in range(len(words) if not self.is_empty else 0):
            for last in range(first, min(first + _MOST_PIECE_WORDS, len(words))):
                run = words[first : last + 1]
                spaced = f" {' '.join(run)} "
                start, end = found[first].start(), found[last].end()
                is_long_enough = len(run) == _RUN_WORDS or (
                    len(run) == _RUN_WORDS_OF_CODE and _CODE_SIGN.search(text, start, end)
                )
                what = self._pieces.get("".join(run))
                what = what or (_LINE if is_long_enough and spaced in self._lines else None)
                if what and spaced not in self._public:
                    yield Leak(start, end, what)

    def _add(self, attachment: Attachment) -> Iterator[str]:
        """Note its private pieces, and give the words of each of its lines."""
        text = clean_text(attachment.text)  # As the model gets it, so that a colour code hides no word.
        errors = {error.number: error.message for error in error_lines(attachment)}
        self._note(PATH.findall(attachment.name or ""), _PATH)
        self._note(secrets_in(" ".join(set(long_words_in(text)))), _SECRET)
        codes = {word for each in errors.values() for word in re.findall(r"\w+", each) if is_error_code(word)}
        seen = set()
        for number, (before, line) in enumerate(pairwise(["", *text.splitlines()])):
            if line in seen or (errors and _LIBRARY_FRAME.match(before) and not PATH.search(line)):
                continue
            seen.add(line)
            general = set(
                _joined(general_part(errors[number]) if number in errors else " ".join(codes)).split()
            )
            for what, pieces in _private_parts(line):
                self._note((each for each in pieces if not general.issuperset(_joined(each).split())), what)
            words = _joined(line)
            if number in errors:
                self._note(set(_ODD_WORD.findall(words)) - general, _VALUE)
                self._note(set(re.findall(r"\b[^\W_]++_\w++", line)) - codes, _VALUE)
            else:
                self._note(
                    [line] if " " in words and not is_qualified_name(attachment) else [],
                    _LINE,
                    _LEAST_LINE_CHARS,
                )
                yield words

    def _note(self, pieces: Iterable[str], what: str, least_chars: int = _LEAST_VALUE_CHARS) -> None:
        for piece in pieces:
            if len(letters := "".join(_WORD.findall(piece)[:_MOST_PIECE_WORDS]).casefold()) >= least_chars:
                self._pieces.setdefault(letters, what)


def is_qualified_name(attachment: Attachment) -> bool:
    """A selection such as `asyncio.gather` is what a question is about. A bare word might be a password."""
    return attachment.kind == "selection" and bool(_QUALIFIED_NAME.fullmatch(attachment.text))


def _private_parts(line: str) -> Iterator[tuple[str, Iterable[str]]]:
    yield _HOST, HOST.findall(line)
    yield _PATH, (found["user"] for found in HOME_PATH.finditer(line))
    for path in PATH.findall(line):
        folders = filter(None, re.split(r"[/\\]", path))
        yield _PATH, [path, *map(" ".join, pairwise(folders))]
    yield _VALUE, map(inside, QUOTED.finditer(line))
    yield _VALUE, (found["value"] for found in NAMED_VALUE.finditer(line))


def _joined(text: str) -> str:
    return " ".join(_WORD.findall(text)).casefold()
