"""Programs written against a release keep working, and the comparison that says so can fail."""

import json

import pytest

from tests.compatibility import surface
from tests.compatibility.compare import breaks, part_breaks, trimmed
from tests.compatibility.homes import RELEASES
from tests.support.programs import require

PROGRAMS = {"javascript": "node", "neovim": "nvim"}
# The changelog has the upgrade step for each.
CHANGED_ON_PURPOSE = {
    "user.model.context: its default was 4096, and is None",
    "user.models[].context: its default was 4096, and is None",
}
TEXT, WHOLE, NUMBER = ({"type": name} for name in ("string", "integer", "number"))


def pinned(release, part):
    return json.loads((release / "surface" / f"{part}.json").read_bytes())


def table(*required, **fields):
    return {"type": "object", "properties": fields, "required": list(required)}


@pytest.mark.parametrize("part", surface.PARTS)
def test_nothing_released_was_removed_or_narrowed(release, part):
    if part in PROGRAMS:
        require(PROGRAMS[part])
    old = pinned(release, part)
    new = surface.python(old) if part == "python" else surface.PARTS[part]()
    assert old
    assert set(part_breaks(old, new)) - CHANGED_ON_PURPOSE == set()


@pytest.mark.parametrize(
    ("old", "new", "breaks_writers", "breaks_readers"),
    [
        (table(a=TEXT), table(a=TEXT, b=TEXT), False, False),
        (table(a=TEXT), table(), True, True),
        (table(a=TEXT), table("b", a=TEXT, b=TEXT), True, False),
        (table("a", a=TEXT), table(a=TEXT), False, True),
        (table(a=table(b=TEXT)), table(a=table(b=WHOLE)), True, True),
        (WHOLE, NUMBER, False, True),
        (NUMBER, WHOLE, True, False),
        (TEXT, {"anyOf": [TEXT, WHOLE]}, False, True),
        ({"anyOf": [TEXT, WHOLE]}, TEXT, True, True),
        ({"enum": ["a"]}, {"enum": ["a", "b"]}, False, False),
        ({"enum": ["a", "b"]}, {"enum": ["a"]}, True, True),
        (TEXT, {"enum": ["a"]}, True, False),
        ({"enum": ["a"]}, TEXT, False, False),
        (TEXT, TEXT | {"maxLength": 9}, True, False),
        (TEXT, TEXT | {"pattern": "a"}, True, False),
        ({"minimum": 1}, {"minimum": 2}, True, False),
        ({"minimum": 1, "maximum": 5}, {"minimum": 0, "maximum": 6}, False, False),
        ({"default": 1}, {"default": 2}, True, True),
        ({"default": None}, {}, True, True),
        ({"position": 0}, {"position": 1}, True, True),
        ({"items": TEXT}, {"items": WHOLE}, True, True),
        ({"additionalProperties": table(a=TEXT)}, {"additionalProperties": table()}, True, True),
        (table(), table() | {"additionalProperties": False}, True, False),
    ],
)
def test_a_change_breaks_only_those_it_should(old, new, breaks_writers, breaks_readers):
    assert bool(breaks(old, new, reads=False)) == breaks_writers
    assert bool(breaks(old, new, reads=True)) == breaks_readers


@pytest.mark.parametrize(
    ("part", "path"),
    [
        ("protocol", ["chat/send params"]),
        ("protocol", ["$defs", "Receipt", "properties", "cited"]),
        ("protocol", ["$defs", "Question", "required"]),
        ("protocol", ["$defs", "CallToolParams", "properties", "maxChars", "default"]),
        ("protocol", ["$defs", "Node", "properties", "start"]),
        ("config", ["$defs", "ProviderTable", "properties", "ca_file"]),
        ("config", ["$defs", "ModelTable", "properties", "context", "default"]),
        ("commands", ["sidecar search", "properties", "--json"]),
        ("python", ["sidecar.client:connect", "properties", "daemon", "position"]),
        ("javascript", [". Client#request"]),
        ("neovim", [":Sidecar mode tone"]),
        ("vscode", ["setting sidecar.path"]),
    ],
)
def test_a_removal_from_a_real_surface_is_found(part, path):
    old, new = (pinned(RELEASES / "78ec0c6", part) for _ in range(2))
    holder = new
    for step in path[:-1]:
        holder = holder[step]
    del holder[path[-1]]
    assert part_breaks(old, new)


def test_stored_values_may_gain_fields_and_nothing_else():
    old = {"a": [{"b": 1}]}
    assert trimmed({"a": [{"b": 1, "c": 2}], "d": 3}, old) == old
    for new in ({}, {"a": []}, {"a": [{}]}, {"a": [{"b": 2}]}, {"a": [{"b": 1}, {"b": 1}]}):
        assert trimmed(new, old) != old
