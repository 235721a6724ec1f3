"""Reading TOML into a struct, and saying which key does not fit."""

import difflib
from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_
from typing import Any, TypeVar, get_args, get_origin

import msgspec
from msgspec import inspect

from sidecar.config.problem import Problem

T = TypeVar("T")

_SECRET_KEYS = frozenset({"key", "token", "api_key", "apikey", "secret", "password"})
_TOML_WORDS = {
    "`str`": "text in quotes",
    "`int`": "a whole number",
    "`float`": "a number",
    "`bool`": "true or false",
    "`array`": "a list",
    "`object`": "a table",
}
_UNQUOTED = ("a whole number", "a number", "true or false")


def convert(table: dict[str, Any], shape: type[T]) -> T:
    try:
        return msgspec.convert(table, shape)
    except msgspec.ValidationError:
        # msgspec's own message names neither a dict's key nor a fix.
        raise next(_problems(table, shape, "")) from None


def suggest(word: str, known: Iterable[str]) -> str:
    names = sorted(known)
    if close := difflib.get_close_matches(word, names, n=1):
        return f"Did you mean `{close[0]}`?"
    return f"Use one of: {', '.join(names)}." if names else "Remove it: there are none to choose from."


def _problems(value: Any, shape: Any, key: str) -> Iterator[Problem]:
    if type(None) in (options := get_args(shape)):  # TOML has no null.
        shape = reduce(or_, (option for option in options if option is not type(None)))
    if isinstance(value, dict) and isinstance(shape, type) and issubclass(shape, msgspec.Struct):
        yield from _table_problems(value, shape, f"{key}." if key else "")
    elif isinstance(value, dict) and get_origin(shape) is dict:
        for name, item in value.items():
            yield from _problems(item, get_args(shape)[1], f"{key}.{name}")
    elif isinstance(value, list) and get_origin(shape) is tuple:
        for index, item in enumerate(value):
            yield from _problems(item, get_args(shape)[0], f"{key}[{index}]")
    else:
        yield from _value_problems(value, shape, key)


def _table_problems(table: dict[str, Any], shape: type[msgspec.Struct], prefix: str) -> Iterator[Problem]:
    fields = {field.encode_name: field for field in msgspec.structs.fields(shape)}
    for name, value in table.items():
        if name in fields:
            yield from _problems(value, fields[name].type, prefix + name)
        elif name.lower() in _SECRET_KEYS:
            yield Problem(
                prefix + name,
                "would keep a secret in this file",
                "Remove it, and run `sidecar login NAME` or set SIDECAR_KEY_<NAME>.",
            )
        else:
            yield Problem(prefix + name, "is not a setting", suggest(name, fields))
    for name, field in fields.items():
        if field.required and name not in table:
            yield Problem(prefix + name, "is missing", f"Add it. {_choices(field.type)}")


def _value_problems(value: Any, shape: Any, key: str) -> Iterator[Problem]:
    try:
        msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        if choices := _choices(shape):
            yield Problem(key, "has a value that is not allowed", choices)
            return
        expected = str(error).removeprefix("Expected ").partition(", got")[0]
        for name, words in _TOML_WORDS.items():
            expected = expected.replace(name, words)
        unquoted = ", with no quotes" if isinstance(value, str) and expected in _UNQUOTED else ""
        yield Problem(key, "has a value that is not allowed", f"Write {expected}{unquoted}.")


def _choices(shape: Any) -> str:
    info = inspect.type_info(shape)
    if not isinstance(info, inspect.LiteralType):
        return ""
    return "Use one of: " + ", ".join(f'"{value}"' for value in info.values) + "."
