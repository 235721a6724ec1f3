"""The shapes of the parts of code and errors that belong to one user: values, paths, hosts and people."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from sidecar.documents.words import is_filler
from sidecar.privacy.public import is_public_name, standard_phrases_in

# An apostrophe after a letter opens no quotation, unless that letter is a string's prefix, as in f'...'.
QUOTED = re.compile(
    r"""
      (?<!\w) [rbfuRBFU]{0,2} '(?P<single>(?:[^'\\\n]|\\.){0,500}+)'
    | "(?P<double>(?:[^"\\\n]|\\.){0,500}+)"
    | `(?P<backticks>[^`\n]{0,500}+)` | `(?P<gnu>[^`'\n]{0,500}+)'
    | [‘“«„](?P<curly>[^’”»“\n]{0,500}+)[’”»“]
    """,
    re.VERBOSE,
)
_PIECE = r"[^\s/\\:'\"`‘’“”<>|,;()\[\]]{1,100}+"
# Words after a space are still the path if they lead to a slash or an extension, or have capitals.
_SEGMENT = rf"""{_PIECE} (?:
      (?<!\.\w\w)(?<!\.\w\w\w) (?:\\?\ \(?{_PIECE}\)?){{1,4}}?
          (?:(?=[/\\]\w)|(?<=\.\w\w)|(?<=\.\w{{3}})|(?<=\.\w{{4}}))
    | (?:\ (?-i:(?=[A-Z][a-z])){_PIECE}){{1,3}}
)?+"""
HOME_PATH = re.compile(
    rf"(?<![\w.])(?:/(?:home|users)/|[a-z]:[/\\]+users[/\\]+)(?P<user>{_SEGMENT})(?:[/\\]++{_SEGMENT})*+",
    re.VERBOSE | re.IGNORECASE,
)
PATH = re.compile(
    rf"""(?<![\w./\\:-]) (?:
          (?:~|\.\.?|[A-Za-z]:)? (?:[/\\]{{1,2}}+{_SEGMENT})++
        | {_PIECE} (?![/\\](?:[A-Z]|or)\b) (?:[/\\]{_SEGMENT})++
    ) /?""",
    re.VERBOSE,
)
URL = re.compile(r"\b[a-z][a-z0-9+.-]{1,20}+://[^\s'\"`<>)]++", re.IGNORECASE)
IP_ADDRESS = re.compile(
    r"""(?<![\w.:-]) (?=[0-9a-f:]{0,39}::|(?:[0-9a-f]{1,4}:){7}) (?=[a-f:]{0,39}\d)
            [0-9a-f]{1,4} (?::[0-9a-f]{0,4}){2,7} (?![\w(-])
      | (?<![\d.]) \d{1,3}(?:\.\d{1,3}){3} (?!\d|\.\d)""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
DOTTED_NAME = re.compile(
    r"(?<![\w.-])(?:[a-z0-9][\w-]{0,62}+\.){1,8}[a-z][a-z0-9-]{1,23}+(?![\w(]|\.\w)", re.IGNORECASE | re.ASCII
)
_NAMED_AS_A_HOST = re.compile(
    r"(?:://|\w@|ENOTFOUND |EAI_AGAIN )([a-z0-9][\w.-]{2,253}+)(?!:[^\s/@]{0,200}+@)", re.IGNORECASE
)
# Suffixes that only a private network resolves.
PRIVATE_SUFFIXES = frozenset(
    {"local", "localdomain", "internal", "intranet", "intra", "corp", "lan", "home", "svc", "consul"}
)
_RESERVED_SUFFIXES = frozenset({"test", "example", "invalid"})
# Countries' suffixes that, after a single name, nearly always mean a file or an attribute.
_EXTENSIONS = frozenset({"py", "rs", "md", "sh", "so", "tf", "cc", "id"})
_OLD_SUFFIXES = frozenset({"com", "net", "org", "edu", "gov", "biz", "dev", "app", "cloud", "tech", "xyz"})
# In .env, YAML and shell, a value needs no quotation marks.
NAMED_VALUE = re.compile(
    r"""(?: (?:pass|pwd|secret|token|key|credential|auth|host|server|user|login|account|bucket|database
              |customer|client|tenant|[a-z]_name)\w{0,30}+
            (?<!Error)(?<!Exception) ["']?+ [ \t]*+ [:=] [ \t]*+
          | --(?:user|host)[ \t]++ )
        (?!Connection\ (?:refused|timed|reset)) (?P<value>[^\s'"`,;()\[\]@]{4,200}+) (?![(\[])""",
    re.VERBOSE | re.IGNORECASE,
)
# As in "branch falcon has no upstream": what stands between such a noun and the verb is its name.
NAMED_THING = re.compile(
    r"""(?P<noun>\b(?:refspec|ref|branch|tag|remote|revision|host|hostname|user|role|database|table|column
          |relation|container|image|volume|network|service|pod|namespace|bucket|account|customer|tenant
          |password|denied\ for|merge:))
        \ (?P<name>[^\s:,]++)
        (?=\ (?:is|was|has|does|did|not|already|cannot|could|port|-)(?!\w)|[,.]?$|,|:\ [A-Z])""",
    re.VERBOSE,
)
_CAPITALISED = r"[A-ZÀ-ÞĀ-ſА-Я](?:['’][A-Z])?[a-zß-ſа-я]++"
_FULL_NAME = re.compile(
    rf"(?<![\w.]){_CAPITALISED}(?:(?:[ -]| [a-z]{{2,3}} (?<=van |von |der | de | da ))"
    rf"{_CAPITALISED})++(?![\w(])"
)
# In the middle of a sentence, only a name has a capital.
PROPER_NOUN = re.compile(rf"(?:(?<=[a-z\d] )|(?<=[a-z\d], )|(?<=[a-z][,=])){_CAPITALISED}(?![\w(]|\.\w)")
GROUPED_NUMBER = re.compile(r"(?<![\w.:-])\+?\(?\d{1,5}\)?(?:[ -]\d{2,7}){1,5}(?![\w:-]|\.\d)")


def inside(quotation: re.Match[str]) -> str:
    return quotation[quotation.lastgroup or 0]


def is_wording(word: str) -> bool:
    """Whether what stands in a name's place is only more of the sentence."""
    return (
        is_filler(word)
        or is_public_name(word.strip("."))
        or word.strip(".").endswith(("ed", "ing", "found", "exists"))
    )


def hosts_in(text: str) -> Iterator[str]:
    yield from IP_ADDRESS.findall(text)
    yield from _NAMED_AS_A_HOST.findall(text)
    yield from filter(is_host, set(DOTTED_NAME.findall(text)))


def is_host(name: str) -> bool:
    """Many words are suffixes now, so `user.email` and `asyncio.run` need telling from `acme.it`."""
    first, *between, suffix = name.lower().split(".")
    if suffix in PRIVATE_SUFFIXES or suffix in _RESERVED_SUFFIXES:
        return bool(between) or not is_public_name(first)
    is_usual = suffix in _OLD_SUFFIXES or (len(suffix) == 2 and suffix not in _EXTENSIONS)
    return (is_usual or bool(between and first not in ("self", "this"))) and bool(domain_of(name))


def domain_of(host: str) -> str | None:
    """The part that its owner registered: `acme.co.uk` of `db.acme.co.uk`."""
    return _suffix_list()(host)


def full_names_in(text: str) -> list[str]:
    """Words in a row that have capitals, as a person, a street or a company has."""
    return [name for name in set(_FULL_NAME.findall(text)) if not standard_phrases_in(name)]


@cache
def _suffix_list() -> Callable[[str], str | None]:
    from publicsuffixlist import PublicSuffixList  # It reads the copy of the list that it ships with.

    look_up: Callable[[str], str | None] = PublicSuffixList(
        accept_unknown=False, only_icann=True
    ).privatesuffix
    return look_up
