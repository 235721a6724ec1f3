"""The reference page, generated from the schema: `python -m sidecar.protocol.reference`."""

import json
from collections.abc import Iterator
from typing import get_args

from sidecar.protocol.reasons import Reason, code_of
from sidecar.protocol.schema import Schema, json_schema

_REASONS: tuple[Reason, ...] = get_args(Reason)
_INTRODUCTION = """\
# Protocol reference

Generated from the types by `python -m sidecar.protocol.reference > docs/reference.md`.
[The protocol](protocol.md) explains framing, errors and limits, and `sidecar schema` prints this page as
JSON Schema. `?` marks an optional field."""


def reference_page() -> str:
    schema = json_schema()
    sections = [
        _INTRODUCTION,
        "## Requests",
        _table(["Method", "Params", "Result", "What it does"], _method_rows(schema["requests"])),
        "## Notifications",
        _table(["Method", "Params", "What it does"], _method_rows(schema["notifications"])),
        "## Reasons",
        _table(["Code", "`data.reason`"], _reason_rows()),
        "## Types",
    ]
    for name, definition in schema["$defs"].items():
        sections += [f"### {name}", definition.get("description", "")]
        if definition["properties"]:
            sections.append(_table(["Field", "Type", "Notes"], _field_rows(definition)))
    return "\n\n".join(filter(None, sections)) + "\n"


def _table(head: list[str], rows: Iterator[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] * len(head), *rows])


def _method_rows(methods: Schema) -> Iterator[list[str]]:
    for name, method in methods.items():
        direction = " (daemon to client)" if method["sender"] == "daemon" else ""
        types = [_type_of(method[part]) for part in ("params", "result") if part in method]
        yield [f"`{name}`{direction}", *types, method["summary"]]


def _reason_rows() -> Iterator[list[str]]:
    for code in dict.fromkeys(map(code_of, _REASONS)):
        yield [str(code), ", ".join(f"`{reason}`" for reason in _REASONS if code_of(reason) == code)]


def _field_rows(definition: Schema) -> Iterator[list[str]]:
    for name, field in definition["properties"].items():
        notes = [field.get("description", "")]
        if "maximum" in field:
            notes.append(f"From {field['minimum']} to {field['maximum']}.")
        if field.get("default") not in (None, [], {}):
            notes.append(f"Default: `{json.dumps(field['default'])}`.")
        mark = "" if name in definition["required"] else "?"
        yield [f"`{name}`{mark}", _type_of(field), " ".join(notes).strip()]


def _type_of(field: Schema) -> str:
    match field:
        case {"$ref": str(reference)}:
            name = reference.rpartition("/")[2]
            return f"[{name}](#{name.lower()})"
        case {"enum": list(values)} if set(values) == set(_REASONS):
            return "a [reason](#reasons)"
        case {"enum": list(values)}:
            return ", ".join(f"`{value}`" for value in values)
        case {"anyOf": list(options)}:
            return " or ".join(map(_type_of, options))
        case {"type": "array"}:
            return f"list of {_type_of(field['items'])}"
    return str(field.get("type", "any"))


if __name__ == "__main__":
    print(reference_page(), end="")
