"""What leaves from nowhere, typed or pasted. Each is known by its shape alone."""

import re
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from ipaddress import ip_address
from typing import NamedTuple

from sidecar.net.private import may_be_private
from sidecar.privacy.keys import keys_in
from sidecar.privacy.passwords import is_a_placeholder, passwords_in
from sidecar.privacy.public import is_public_name
from sidecar.privacy.shapes import DOTTED_NAME, HOME_PATH, IP_ADDRESS, PRIVATE_SUFFIXES, domain_of
from sidecar.text import clean_line

_MOST_NAMED = 5
_JOINED = re.compile(r"[!-~À-ӿ]+|\S")
_LOGIN_IN_URL = re.compile(r"://[^\s:/@]{0,100}+:([^\s/]{1,200})@")
_EMAIL = re.compile(
    r"(?<![\w.+%-])([\w.+%-]{1,64}+)@(?:[\w-]{1,63}+\.){1,8}[A-Za-z]{2,24}+(?![\w(])", re.ASCII
)
_NOBODY = frozenset(
    {"git", "user", "username", "name", "you", "yourname", "foo", "noreply", "shared", "public"}
)
_CARD = re.compile(
    r"(?<![\w.-])[2-6]\d{3}(?:\d{9,15}|(?:[ -]\d{4,6}){2}[ -]\d{1,4}|[ -]\d{6}[ -]\d{5})(?!\w)", re.A
)
_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?\d{1,3})?\b")
_SOCIAL_SECURITY = re.compile(r"(?<![\w-])\d{3}-\d\d-\d{4}(?![\w-])")
# Under a public domain, these mark a machine that is not meant for the public.
_INNER_LABEL = re.compile(r"(?:^|[.-])(?:internal|intranet|intra|corp|lan|vpn|prod|staging|db|rds)\d*[.-]")
# The same on every network.
_STANDARD_HOST = re.compile(
    r"\w+\.(?:docker|containers|google)\.internal|(?:kubernetes\.)?(?:default\.)?(?:svc\.)?cluster\.local"
    r"|kubernetes\.default\.svc|(?:rc|env|settings|config|conf|jail|path)\.(?:local|home)"
)
# A name with no dot resolves only on a private network.
_BARE_HOST = re.compile(
    r"""(?: \b(?:https?|wss?|ssh|ftp|smb|amqp|redis|mongodb|mysql|postgres(?:ql)?)://
            (?:[^\s/@]{1,200}+@)?+ | (?<!\S)\\\\(?=[\w-]++\\\w)
          | \b(?:ssh|scp|sftp)\ (?:\S++\ ){0,4}?\w++@ | \b[A-Z_]{0,30}(?:HOST|SERVER)(?:NAME)?=["']?
        ) ([A-Za-z][\w-]{2,62}+) (?![\w@]|\.\w|:\D)""",
    re.VERBOSE,
)
_ANY_HOST = re.compile(r"(?i)(?:my|your|remote)?[_-]?(?:host|server|proxy|example|ip|bucket|domain)[_-]?\w*")
_STANDARD_ADDRESS = re.compile(r".*(?:\.0|\.255|::)|(?:192\.168|10\.0|172\.1[67])\.[01]\.(?:1|254)")


class What(Enum):
    """What was noticed, in words for the user."""

    KEY = "something that looks like a key"
    PASSWORD = "a password"
    PRIVATE_HOST = "a private host"
    EMAIL = "an e-mail address"
    NUMBER = "a card, account or identity number"
    HOME = "a path in a home folder"
    LINE = "a line of what you attached"
    MESSAGE = "your own program's wording"
    VALUE = "a value from what you attached"
    NAME = "a name from what you attached"
    PATH = "a path from what you attached"
    HOST = "a host from what you attached"
    UNSEARCHED = "words from a message that was sent with search off"


class Leak(NamedTuple):
    start: int
    end: int
    what: What


def sensitive_in(text: str) -> Iterator[Leak]:
    yield from (Leak(*span, What.PASSWORD) for span in passwords_in(text))
    yield from (Leak(*found.span(), What.KEY) for found in keys_in(text))
    yield from personal_in(text)


def personal_in(text: str) -> Iterator[Leak]:
    """All but keys and named passwords, which a URL's path would be mistaken for."""
    for what, pattern, group, counts in (
        (What.PASSWORD, _LOGIN_IN_URL, 1, lambda found: not is_a_placeholder(found[1])),
        (What.EMAIL, _EMAIL, 0, lambda found: found[1].lower() not in _NOBODY and _is_a_mailbox(found)),
        (What.PRIVATE_HOST, DOTTED_NAME, 0, lambda found: _is_private_name(found[0].lower())),
        (What.PRIVATE_HOST, _BARE_HOST, 1, lambda found: not _is_any_host(found[1])),
        (What.PRIVATE_HOST, IP_ADDRESS, 0, lambda found: _is_private_address(found[0])),
        (What.NUMBER, _CARD, 0, lambda found: _passes_luhn(found[0])),
        (What.NUMBER, _IBAN, 0, lambda found: _is_an_iban(found[0].replace(" ", ""))),
        (What.NUMBER, _SOCIAL_SECURITY, 0, bool),
        (What.HOME, HOME_PATH, 0, lambda found: found["user"].lower() not in _NOBODY),
    ):
        yield from (Leak(*found.span(group), what) for found in pattern.finditer(text) if counts(found))


def without(text: str, leaks: list[Leak]) -> str:
    """Each leak takes with it whatever is joined to it, such as the rest of a URL."""
    is_private = bytearray(len(text))
    for start, end, _ in leaks:
        is_private[start:end] = b"\1" * (end - start)
    kept = _JOINED.sub(lambda word: " " if any(is_private[word.start() : word.end()]) else word[0], text)
    return " ".join(kept.split())


def described(text: str, leaks: list[Leak]) -> str:
    """Names the words, for the user. Of a key, only enough to find it is repeated."""
    joined: list[Leak] = []
    for leak in sorted(leaks, key=lambda each: (each.start, -each.end)):
        if joined and leak.start < joined[-1].end:
            joined[-1] = joined[-1]._replace(end=max(leak.end, joined[-1].end))
        else:
            joined.append(leak)
    words: dict[What, dict[str, None]] = {}
    for start, end, what in joined[:_MOST_NAMED]:
        words.setdefault(what, {})[f'"{clean_line(text[start:end], 13 if what is What.KEY else 80)}"'] = None
    named = " and ".join(f"{what.value} ({', '.join(each)})" for what, each in words.items())
    return f"{named}, and more" if joined[_MOST_NAMED:] else named


def _is_a_mailbox(found: re.Match[str]) -> bool:
    """Not `logo@2x.png` or `getty@tty1.service`, nor the end of a URL's login."""
    host = found[0].partition("@")[2].lower()
    is_a_login = "://" in found.string[max(found.start() - 100, 0) : found.start()].rpartition(" ")[2]
    is_a_host = host.rpartition(".")[2] in {*PRIVATE_SUFFIXES, "example", "test"} or bool(domain_of(host))
    return is_a_host and not (is_a_login and is_a_placeholder(found[1]))


def _is_private_name(host: str) -> bool:
    first, *between, suffix = host.split(".")
    if suffix in PRIVATE_SUFFIXES or host.endswith((".home.arpa", ".ts.net")):
        return not (
            _STANDARD_HOST.fullmatch(host)
            or (not between and (is_public_name(first) or is_public_name(host)))
        )
    domain = domain_of(host) if between and _INNER_LABEL.search(host) else None
    return bool(domain and _INNER_LABEL.search(host.removesuffix(domain)))


def _is_any_host(name: str) -> bool:
    return is_public_name(name) or bool(_ANY_HOST.fullmatch(name))


def _is_private_address(address: str) -> bool:
    """A network's own address, or a router's usual one, is a topic and not a machine."""
    with suppress(ValueError):
        is_a_machine = not (ip_address(address).is_loopback or _STANDARD_ADDRESS.fullmatch(address))
        return is_a_machine and may_be_private(address)
    return False


def _passes_luhn(number: str) -> bool:
    digits = [int(each) for each in number[::-1] if each.isdecimal()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * each, 10)) for each in digits[1::2])) % 10 == 0


def _is_an_iban(number: str) -> bool:
    return int("".join(str(int(each, 36)) for each in number[4:] + number[:4])) % 97 == 1
