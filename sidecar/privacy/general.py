"""The general part of an error message: what other people who met the same error saw too."""

import builtins
import re

from sidecar.privacy.secrets import secrets_in
from sidecar.privacy.shapes import HOST, NAMED_VALUE, PATH, QUOTED, URL, inside

_PYTHON_TYPES = {name for name, value in vars(builtins).items() if isinstance(value, type)}
_BUILT_IN_NAMES = _PYTHON_TYPES | {"NoneType", "None", "Err", "Option::unwrap()", "Result::unwrap()"}
_PLACE = re.compile(r"(?i) ?\b(?:(?:at|on|near|in) )?(?:line|column|char|position) \d+|\b0x[0-9a-f]+")
_MODULE_PREFIX = re.compile(r"^(?:[\w$]+\.)+(?=[A-Z])")
_QUALIFIED_EXCEPTION = re.compile(r"(?:[a-z_]\w*+\.)++([A-Z][A-Za-z]*+(?::|$))")
_CLOSING_VALUE = re.compile(r"(?<=[a-z]): [^\sA-Z]\S*$")
_ERROR_CODE = re.compile(r"[A-Z]{1,3}\d{3,5}|\d{1,3}|E[A-Z]+|ERR_[A-Z_]+|(?:error|Error)\[\w+|-[\w=+-]+")
_OWN_NAME = re.compile(r"[_\d@=$]|\w\.\w|[a-z][A-Z]|\w\(\)")
_ERROR_NAME = re.compile(r"[A-Z]\w*(?:Error|Exception|Warning)")


def general_part(message: str) -> str:
    """The message without its values, paths, hosts and names from the user's own code."""
    for secret in secrets_in(message):
        message = message.replace(secret, " ")
    qualified = _QUALIFIED_EXCEPTION.match(message)
    exception, message = qualified and qualified[1], _MODULE_PREFIX.sub("", message)
    message = QUOTED.sub(_unless_a_value, message)
    message = _CLOSING_VALUE.sub("", message) if ": " in message.partition(": ")[2] else message
    message = NAMED_VALUE.sub(lambda found: found[0].removesuffix(found["value"]), message)
    message = _PLACE.sub("", message)
    for pattern in (URL, PATH, HOST):
        message = pattern.sub(" ", message)
    general = (word for word in message.split() if word == exception or _is_general(word))
    # Engines read a leading hyphen as "without this word".
    words = [word.strip("[]").lstrip("-") for word in general]
    return re.sub(r" ?\([\s:,]*\)| :[\d:]*", "", " ".join(filter(None, words))).strip(" :,.;(")


def is_error_code(word: str) -> bool:
    return bool(_ERROR_CODE.fullmatch(word))


def _unless_a_value(quotation: re.Match[str]) -> str:
    """A built-in type or a sign, as in `'NoneType' object` or `expected ';'`, is part of the message."""
    text = inside(quotation)
    if text in _BUILT_IN_NAMES:
        return text
    return f"'{text}'" if re.fullmatch(r"[^\w\s]{1,2}", text) else " "


def _is_general(word: str) -> bool:
    if re.search(r"""(?<![a-z])['"`‘“]\w|\w["`”]""", word):  # The rest of a quotation that was cut off.
        return False
    bare = word.removesuffix("(s):").strip(".,:;[]").removeprefix("(")
    bare = bare if bare.endswith("()") else bare.rstrip(")")
    is_well_known = bare in _BUILT_IN_NAMES or is_error_code(bare) or _ERROR_NAME.fullmatch(bare)
    return bool(is_well_known or not _OWN_NAME.search(bare))
