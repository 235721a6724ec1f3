"""The protocol as a JSON Schema, generated from the types."""

import json
from typing import Any

import msgspec

from sidecar.protocol.base import PROTOCOL_VERSION
from sidecar.protocol.errors import Error
from sidecar.protocol.methods import NOTIFICATIONS, REQUESTS

Schema = dict[str, Any]


def json_schema() -> Schema:
    types = [Error]
    types += [request.params for request in REQUESTS.values()]
    types += [request.result for request in REQUESTS.values()]
    types += [notification.params for notification in NOTIFICATIONS.values()]
    references, definitions = msgspec.json.schema_components(types)
    reference = dict(zip(types, references, strict=True))
    for definition in definitions.values():
        properties = definition["properties"]
        properties.update({name: _without_null(field) for name, field in properties.items()})
        if "description" in definition:
            definition["description"] = " ".join(definition["description"].split())
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Sidecar",
        "description": "Later releases may add methods, optional fields, and values to any enumeration.",
        "protocol": PROTOCOL_VERSION,
        "requests": {
            name: {
                "summary": request.summary,
                "sender": request.sender,
                "params": reference[request.params],
                "result": reference[request.result],
            }
            for name, request in REQUESTS.items()
        },
        "notifications": {
            name: {"summary": note.summary, "sender": note.sender, "params": reference[note.params]}
            for name, note in NOTIFICATIONS.items()
        },
        "error": reference[Error],
        "$defs": dict(sorted(definitions.items())),
    }


def _without_null(field: Schema) -> Schema:
    """`None` stands for a field that is left out, so it is no value on the wire."""
    if "default" not in field or field["default"] is not None:
        return field
    if "anyOf" not in field:  # It takes any value.
        return {key: value for key, value in field.items() if key != "default"}
    (value,) = (option for option in field["anyOf"] if option != {"type": "null"})
    return dict(value)


if __name__ == "__main__":
    print(json.dumps(json_schema(), indent=2))
