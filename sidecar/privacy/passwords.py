"""A value that is given to a password's name, as against a sentence about passwords."""

import re
from collections.abc import Iterator

from sidecar.privacy.public import is_public_name

_PASSWORD = (
    r"(?:pass(?:word|wd|phrase|code|wort)|(?<![a-z])(?:pwd|pw|pin)|kennwort|wachtwoord|contraseña|senha"
    r"|mot\ de\ passe|hasło|пароль|密码|パスワード|비밀번호)"
)
_SECRET = (
    rf"(?:{_PASSWORD}|secret|token|credentials?|(?<![a-z])(?:pass|auth)"
    r"|(?:api|access|secret|private|licen[cs]e|master|account|app|signing|encryption)[_\ -]?key|(?-i:_KEY))"
)
_VALUE = r"""(?: (?P<mark>["'`]) (?P<quoted>(?:(?!(?P=mark)).){3,200}+) (?P=mark)
               | ["'`]?+ (?P<bare>(?:(?!["'`]|[,;.?)]++(?![!-~]))[!-~À-ſ]){3,200}+) )"""
_FLAGS = re.VERBOSE | re.IGNORECASE
_NAMED = re.compile(
    rf"""(?P<name>{_SECRET}) (?: ["'\]]{{0,2}}+ [ \t]*+
            (?P<sign>=>|:=|=(?!=)|[:：](?!:)|是|は|>(?=[^<\n]{{1,200}}</))
          | (?P<verb>(?:\ (?:for|of|on)(?:\ \S{{1,40}}){{1,3}}?)?
                \ (?:is|was|ist|est|es|(?:set\ )?to):?)?\ )
        [ \t]*+ (?={_VALUE})""",
    _FLAGS,
)
# Where a command or a header expects one, anything is a password.
_IN_ITS_PLACE = re.compile(
    rf"""(?: \b(?:mysql\w*|mariadb[\w-]*|7za?)\ (?:[^\n]{{0,200}}?\ )?(?-i:-p)(?![ \t])
          | \b(?:sshpass|login|mongo\w*)\ (?:-[^\n]{{0,200}}?\ )?(?-i:-p)\ ?
          | \bredis-cli\ (?:[^\n]{{0,200}}?\ )?-a\ | (?<!\S)(?:-u|--user)[ =]?["']?[^\s:]{{1,100}}+:(?=\D)
          | \bidentified\ (?:with\ \w++\ )?by\ (?=["'])
          | \bauthorization["']?:\ ["']?(?:bearer|basic|token)[ ]
        ) {_VALUE}""",
    _FLAGS,
)
_STANDS_FOR_ONE = re.compile(
    rf"(?:my|your|the|new|old|some)?[_-]?(?:{_SECRET}|value|string|yes|no)|[*x.…]++|[$%]?[<{{].*|\$[A-Z_]++|-.*"
    r"|[a-z_.]++[(\[].*",
    _FLAGS,
)
# "Incorrect", "compromised" and "authentication" say something about a password, and their endings show it.
_ENGLISH_ENDING = re.compile(
    r"(?:ed|ing|ly|ble|ive|ect|ure|ate|ete|id|en|[ao]ry|ery|[ae]nt|al|ion|[eo]r|ity|[ae]nce|ness|less|ous|ies"
    r"|ic|text|where|ength|word)s?$"
)
_ENDS_A_CLAUSE = re.compile(r"[ \t]*+(?:$|[,;.?)}#])", re.MULTILINE)


def passwords_in(text: str) -> Iterator[tuple[int, int]]:
    named = (found for found in _NAMED.finditer(text) if _is_given(found))
    for found in (*named, *_IN_ITS_PLACE.finditer(text)):
        group = "quoted" if found["quoted"] else "bare"
        value = found[group].partition("</")[0]
        if not is_a_placeholder(value):
            yield found.start(group), found.start(group) + len(value)


def is_a_placeholder(value: str) -> bool:
    return bool(_STANDS_FOR_ONE.fullmatch(value)) or is_public_name(value)


def _is_given(found: re.Match[str]) -> bool:
    text, value = found.string, found["quoted"] or found["bare"]
    before = text[max(found.start() - 40, 0) : found.start()]
    is_a_password = bool(re.fullmatch(_PASSWORD, found["name"], _FLAGS))
    is_an_option = bool(re.search(r"(?:\w[_.-]|--|[A-Za-z])$", before))
    if found["sign"] not in (None, ":", "："):
        return True
    if found["quoted"]:
        return bool(is_a_password or found["sign"] or found["verb"] or is_an_option)
    if _is_no_word(value):
        return is_a_password or bool(found["sign"] or found["verb"]) or len(value) >= 10
    is_unusual = len(value) >= 8 and not _ENGLISH_ENDING.search(value)
    if found["sign"]:
        is_first = not before.rpartition("\n")[2].strip(" \t-\"'{")
        is_last = bool(_ENDS_A_CLAUSE.match(text, found.end("bare")))
        return is_an_option or (is_last and is_first) or (is_a_password and (is_last or is_unusual))
    is_introduced = found["verb"] or re.search(r"(?i)(?:\b(?:with|using|my|our|and) |--)$", before)
    return is_a_password and bool(is_introduced) and is_unusual


def _is_no_word(value: str) -> bool:
    """It has a digit or a sign, and is not just a version or an algorithm, such as `python3` or `sha-256`."""
    if value.isdecimal():
        return len(value) >= 4 and not 1990 < int(value) < 2040
    parts = re.findall(r"[a-z]+", value.lower())
    is_a_term = any(map(is_public_name, [value.replace("-", ""), value.rstrip("0123456789."), *parts[:-1]]))
    return (
        len(value) >= 6 and bool(re.search(r"[\d!@#$%^&*+]", value)) and not (is_a_term and value.islower())
    )
