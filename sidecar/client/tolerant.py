"""Reading what a newer daemon sends, which may hold fields and enumeration values that are new to us."""

from contextlib import suppress
from typing import Any, TypeVar, cast

import msgspec
from msgspec import inspect

from sidecar.protocol.errors import SidecarError

T = TypeVar("T")

_SCALARS: dict[type[inspect.Type], type | tuple[type, ...]] = {
    inspect.NoneType: type(None),
    inspect.BoolType: bool,
    inspect.IntType: int,
    inspect.FloatType: (int, float),
    inspect.StrType: str,
    inspect.LiteralType: (str, int),
    inspect.AnyType: object,
}


def read(value: object, shape: type[T]) -> T:
    """An unknown enumeration value is kept as it came, and an unknown field is dropped."""
    with suppress(msgspec.ValidationError):
        return msgspec.convert(value, shape)
    try:
        return cast(T, _build(value, inspect.type_info(shape)))
    except TypeError:
        raise SidecarError(
            "bad_reply", "Sidecar sent a message that this client cannot read.", "Upgrade the client."
        ) from None


def _build(value: object, shape: inspect.Type) -> Any:
    """msgspec has no open enumerations, but a struct's constructor checks no types. Raises TypeError."""
    match shape, value:
        case inspect.Metadata(type=inner), _:
            return _build(value, inner)
        case inspect.UnionType(types=options), _:
            for option in options:
                with suppress(TypeError):
                    return _build(value, option)
        case inspect.StructType(cls=struct, fields=fields, tag_field=tag_field, tag=tag), dict(given):
            if tag_field is None or given.get(tag_field) == tag:
                known = [field for field in fields if field.encode_name in given]
                return struct(**{field.name: _build(given[field.encode_name], field.type) for field in known})
        case inspect.ListType(item_type=item), list(items):
            return [_build(each, item) for each in items]
        case inspect.VarTupleType(item_type=item), list(items):
            return tuple(_build(each, item) for each in items)
        case inspect.DictType(value_type=item), dict(given):
            return {key: _build(each, item) for key, each in given.items()}
        case _ if isinstance(value, _SCALARS.get(type(shape), ())):
            return value
    raise TypeError(shape)
