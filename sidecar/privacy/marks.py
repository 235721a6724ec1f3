"""What the guard remembers of a message: digests of its private pieces, and of the words that may leave.

A chat's marks are the union of its messages' marks, in any order, so each message is studied once.
Pieces are compared by their letters and digits alone, so that case, spacing and punctuation hide nothing.
"""

import re
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b
from itertools import pairwise

from sidecar.documents.words import is_filler, stems_in
from sidecar.privacy.asked import Asked
from sidecar.privacy.authors import LIBRARY_PATH
from sidecar.privacy.errors import language_of, read_output
from sidecar.privacy.general import general_errors, is_error_code
from sidecar.privacy.public import Provenance, is_public_name, standard_phrases_in
from sidecar.privacy.sensitive import What, sensitive_in, without
from sidecar.privacy.shapes import (
    GROUPED_NUMBER,
    HOME_PATH,
    NAMED_THING,
    NAMED_VALUE,
    PATH,
    PROPER_NOUN,
    QUOTED,
    URL,
    domain_of,
    full_names_in,
    hosts_in,
    inside,
    is_wording,
)
from sidecar.protocol.attachments import Attachment
from sidecar.text import clean_text

# Stored marks are made again when this changes. Raise it with any change to what a message yields.
RULES = 1
MOST_PIECE_WORDS = 12
# Each character of a script that has no spaces counts as a word.
_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")

# A mark is a digest, with its kind in the last four bits.
KINDS = tuple(What)
RUN, IDENTIFIER, EXCUSE = range(len(KINDS), len(KINDS) + 3)
# Gives the marks that have any of these digests.
Lookup = Callable[[set[int]], Iterable[int]]

_ASCII_WORDS = {code: chr(code).lower() if chr(code).isalnum() else " " for code in range(128)}
_LEAST_VALUE_CHARS = 4
_LEAST_LINE_CHARS = 8
_MOST_WORD_CHARS = 500
_QUALIFIED_NAME = re.compile(r"\s{0,80}[A-Za-z_]{1,40}(?:(?:\.|::)[A-Za-z_]\w{0,40}){1,4}\s{0,80}")
_ODD_WORD = re.compile(r"\d{6,}|(?=[a-z]*+\d)(?=\d*+[a-z])[a-z\d]{8,}")
_IMPORT = re.compile(r"""\s*+(?:import|from)\b.*["']\w""")
_COMPOUND = r"(?=\w*?(?:[a-z]_[a-z]|[a-z][A-Z]))\w{6,80}+"
_DEFINED = re.compile(
    rf"""(?:\b(?:def|class|function|fn|func|struct|interface|const|let|var|mut|(?i:table|into|update|join))[ ]
          |\bFROM\ |,\ in\ ) ({_COMPOUND}) | ^[ \t]*+(?:self\.)?({_COMPOUND})(?:\ =\ |:\ )""",
    re.VERBOSE | re.MULTILINE,
)
_FAILURE = re.compile(r"(?:ERROR|FATAL|CRITICAL)\b(?![ ]*=).{0,400}")
_SENTENCE = re.compile(r"(?:\b[a-z]++ ){4}")
_CODE = re.compile(r"[;{(]\s*+$|^\s*+(?:import|from|class|def|raise|except|return)\b| = ")

_Piece = tuple[int, str]


class Marks:
    """In memory, at eight bytes each."""

    def __init__(self, marks: Iterable[int] = ()) -> None:
        self.sorted = array("q", sorted(marks))

    def with_digests(self, digests: set[int]) -> Iterable[int]:
        marks = self.sorted
        if len(marks) <= 10 * len(digests):
            return [mark for mark in marks if mark >> 4 in digests]
        return [
            mark
            for each in digests
            for mark in marks[bisect_left(marks, each << 4) : bisect_left(marks, each + 1 << 4)]
        ]


def digest(key: str) -> int:
    return int.from_bytes(blake2b(key.encode(), digest_size=7).digest())


def words_of(text: str) -> list[str]:
    if text.isascii():  # Several times as fast.
        return text.translate(_ASCII_WORDS).split()
    return [word.casefold() for word in WORD.findall(text)]


def typed_key(word: str) -> str:
    """For a word, or an address, that the user typed in order to have it sent."""
    return f"typed {word}"


def public_key(word: str) -> str:
    """For a word of an error's general part."""
    return f"public {word}"


def stem_key(text: str) -> str:
    return f"stem {' '.join(stems_in(text)[:1])}"


def address_key(url: str) -> str:
    return typed_key(" ".join(["address", *words_of(url.partition("#")[0].split("://")[-1])]))


def marks_of(asked: Asked, provenance: Provenance | None = None, *, may_search: bool = True) -> Marks:
    """Without `may_search`, the message was sent with search off, and all its words are private."""
    prose, attachments = asked.for_searching()
    prose = clean_text(prose)
    pieces = {piece for attachment in attachments for piece in _attached(attachment, provenance)}
    pieces.update(_sensitive(prose))
    addresses = [*URL.findall(prose), *(word for word in prose.split() if "." in word)]
    pieces.update((EXCUSE, address_key(url)) for url in addresses)
    if may_search:
        typed = words_of(without(prose, list(sensitive_in(prose))))
        pieces.update((EXCUSE, typed_key(word)) for word in typed)
    else:
        words = {word for text in (prose, *(each.text for each in attachments)) for word in _topics(text)}
        pieces.update((KINDS.index(What.UNSEARCHED), stem_key(word)) for word in words)
    return Marks(digest(key) << 4 | kind for kind, key in pieces)


def is_qualified_name(attachment: Attachment) -> bool:
    """A selection such as `asyncio.gather` is what a question is about. A bare word might be a password."""
    return attachment.kind == "selection" and bool(_QUALIFIED_NAME.fullmatch(attachment.text))


def _topics(text: str) -> Iterator[str]:
    words = set(re.findall(rf"[^\W_{_UNSPACED}]{{3,{_MOST_WORD_CHARS}}}", clean_text(text)))
    yield from (word for word in words if not is_filler(word))
    yield from re.findall(rf"(?=([{_UNSPACED}]{{2}}))", text)


def _attached(attachment: Attachment, provenance: Provenance | None) -> Iterator[_Piece]:
    output = read_output(attachment)
    general = {
        each.line.message: each for each in general_errors(output, provenance, language_of(attachment))
    }
    # A private package's message is the user's own, which only its general part has found out.
    own = {message for message, each in general.items() if each.line.is_own}
    errors = {each.number: each._replace(is_own=each.is_own or each.message in own) for each in output.errors}
    wording = {word for each in general.values() for word in words_of(each.text)}
    names = {word for each in general.values() for name in each.names for word in words_of(name)}
    codes = (word for each in general.values() for word in WORD.findall(each.text) if is_error_code(word))
    names.update(words_of(" ".join([language_of(attachment) or "", *codes])))
    yield from ((EXCUSE, public_key(word)) for word in wording | names)

    shown = clean_text(attachment.text).split("\n")  # As the model gets it, with any prefix on each line.
    private: dict[str, set[str]] = {}
    for number, (before, line) in enumerate(pairwise(["", *output.lines])):
        # A traceback shows a line of source after each place, and a library's source is public.
        if errors and line.startswith(" ") and LIBRARY_PATH.search(before[:400]) and not PATH.search(line):
            continue
        if (line := shown[number]) in private:
            continue
        error = errors.get(number)
        is_wording = (error and not error.is_own) or (wording and _SENTENCE.search(line))
        private[line] = wording | names if is_wording else names
        if error and not error.is_own:
            dropped = error.message.split() if error.message in general else ()
            yield from _noted(KINDS.index(What.VALUE), dropped, wording)
        elif message := (error and error.message) or _logged_failure(line):
            yield from _own_message(message)
        if error:
            quoted = " ".join(map(inside, QUOTED.finditer(error.message)))
            yield from _noted(KINDS.index(What.NAME), re.findall(r"\b[A-Z][a-z]+\b", quoted), wording)
            yield from _noted(IDENTIFIER, re.findall(rf"\b{_COMPOUND}", line), private[line] | wording)
        if not (error and not error.is_own) and not is_qualified_name(attachment):
            yield from _runs(line)
    for line, public in private.items():
        for what, parts in _private_parts(line, is_code=bool(language_of(attachment)) and not errors):
            yield from _noted(KINDS.index(what), parts, public)
    text = "\n".join(private)
    yield from _sensitive(text)
    yield from _noted(KINDS.index(What.VALUE), filter(_ODD_WORD.fullmatch, set(words_of(text))), wording)
    yield from _noted(IDENTIFIER, (one or other for one, other in _DEFINED.findall(text)), names)
    for path in PATH.findall(attachment.name or ""):
        yield from _noted(KINDS.index(What.PATH), _path_parts(path))


def _sensitive(text: str) -> Iterator[_Piece]:
    for what, part in {(what, text[start:end]) for start, end, what in sensitive_in(text)}:
        parts = (
            [part, part.rpartition("=")[2], max(re.split(r"[-_.:]", part), key=len)]
            if what is What.KEY
            else [part]
        )
        yield from _noted(KINDS.index(what), parts)
        if what is What.EMAIL:
            yield from _noted(KINDS.index(what), [part.partition("@")[0]])
        elif what is What.PRIVATE_HOST:
            yield from _noted(KINDS.index(what), [part.partition(".")[0]])
    yield from _noted(KINDS.index(What.HOME), (found["user"] for found in HOME_PATH.finditer(text)))


def _private_parts(line: str, *, is_code: bool) -> Iterator[tuple[What, Iterable[str]]]:
    if "." in line or ":" in line or "@" in line:
        for host in set(hosts_in(line)) - {"127.0.0.1", "0.0.0.0"}:
            yield What.HOST, [host, domain_of(host) or ""]
    if "/" in line or "\\" in line:
        for path in set(PATH.findall(line.replace("file://", " "))):
            library = LIBRARY_PATH.search(path)
            yield What.PATH, _path_parts(path[: library.start()] if library else path)
    if not (_IMPORT.match(line) or "require(" in line):
        yield What.VALUE, map(inside, QUOTED.finditer(line))
    if "=" in line or ": " in line or " --" in line:
        yield What.VALUE, (found["value"] for found in NAMED_VALUE.finditer(line))
    yield What.NAME, (found["name"] for found in NAMED_THING.finditer(line) if not is_wording(found["name"]))
    yield What.VALUE, (each for each in GROUPED_NUMBER.findall(line) if len(each) > 10)
    if line.islower():
        return
    for name in full_names_in(line):
        yield What.NAME, [name, *map(" ".join, pairwise(name.split()))]
    if not (is_code or _CODE.search(line)):
        standard = " ".join(standard_phrases_in(line)) if (nouns := PROPER_NOUN.findall(line)) else ""
        yield What.NAME, (noun for noun in nouns if noun not in standard)


def _path_parts(path: str) -> list[str]:
    """The path, each two folders of it, and any folder or file whose name has several words."""
    folders = [each for each in re.split(r"[/\\]", path) if each]
    names = [re.sub(r"\.\w{1,5}$", "", each) for each in folders]
    spaced = [word for each in names if " " in each for word in each.split() if not is_filler(word)]
    compounds = [each for each in names if re.search(r"[^\W_][ _-][^\W_]|[a-z][A-Z]", each)]
    # A project's folder usually starts with its owner's name, as `acme-billing` does.
    owners = [each.partition("-")[0] for each in folders if "-" in each and "." not in each]
    return [path, *map(" ".join, pairwise(folders)), *compounds, *spaced, *owners]


def _logged_failure(line: str) -> str:
    """Also where the line is not read as output, as in a fence that names a language."""
    found = _FAILURE.search(line)
    return found[0] if found else ""


def _own_message(message: str) -> Iterator[_Piece]:
    """Two of its words in a row are enough to give it away."""
    for phrase in standard_phrases_in(message):
        message = message.replace(phrase, " ")
    pairs = pairwise(words_of(message)[1:])
    phrases = (f"{one} {other}" for one, other in pairs if not (is_filler(one) or is_filler(other)))
    return _noted(KINDS.index(What.MESSAGE), phrases)


def _runs(line: str) -> Iterator[_Piece]:
    words = words_of(line)
    if len(words) > 1 and len(letters := "".join(words[:MOST_PIECE_WORDS])) >= _LEAST_LINE_CHARS:
        yield KINDS.index(What.LINE), letters
    for run in zip(words, words[1:], words[2:], strict=False):
        yield RUN, " ".join(run)


def _noted(
    kind: int, parts: Iterable[str], public: set[str] | frozenset[str] = frozenset()
) -> Iterator[_Piece]:
    for part in parts:
        words = words_of(part)[:MOST_PIECE_WORDS]
        letters = "".join(words)
        if len(letters) >= _LEAST_VALUE_CHARS and not (public.issuperset(words) or is_public_name(part)):
            yield kind, letters
