"""Finds what a newer JSON Schema would break in a program written against an older one."""

from math import inf

LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems")
UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems")
# `surface` adds the last three, for what JSON Schema has no word for.
FIXED = ("default", "position", "kind", "value")


def breaks(old, new, *, reads, definitions=({}, {})):
    """A line for each break. `reads` says whether the program reads such values, or writes them.

    What it writes may only widen. What it reads may gain fields and enumeration values, and nothing else.
    `definitions` holds the old and the new `$defs`.
    """

    entered = set()

    def compare(old, new, path):
        """A type that holds itself, as a tree's node does, is compared only at its outermost place."""
        names = old.get("$ref"), new.get("$ref")
        if names not in entered:
            entered.update([names] if all(names) else [])
            yield from compare_resolved(old, new, path)
            entered.discard(names)

    def compare_resolved(old, new, path):
        old, new = (_resolve(*pair) for pair in zip((old, new), definitions, strict=True))
        for word in FIXED:
            if word in old and (word not in new or old[word] != new[word]):
                yield f"{path}: its {word} was {old[word]!r}, and is {new.get(word)!r}"
        if "anyOf" in old or "anyOf" in new:
            yield from compare_unions(old.get("anyOf", [old]), new.get("anyOf", [new]), path)
            return
        yield from (f"{path}: {fault}" for fault in _faults(old, new, reads))
        for name, field in old.get("properties", {}).items():
            if name in new.get("properties", {}):
                yield from compare(field, new["properties"][name], f"{path}.{name}")
            else:
                yield f"{path}.{name}: removed"
        for word in ("items", "additionalProperties"):
            before, after = old.get(word, {}), new.get(word, {})
            if isinstance(before, dict) and isinstance(after, dict) and (before or after):
                yield from compare(before, after, f"{path}[]")

    def compare_unions(olds, news, path):
        olds = [{word: value for word, value in old.items() if word not in FIXED} for old in olds]
        faults = [[list(compare(old, new, path)) for new in news] for old in olds]
        for row in faults:
            yield from min(row, key=len)
        if reads and any(all(column) for column in zip(*faults, strict=True)):
            yield f"{path}: can hold a new type"

    return list(compare(old, new, ""))


def _resolve(schema, definitions):
    if "$ref" not in schema:
        return schema
    beside = {word: value for word, value in schema.items() if word != "$ref"}
    return definitions[schema["$ref"].rpartition("/")[2]] | beside


def _faults(old, new, reads):
    given, taken = (new, old) if reads else (old, new)
    if not _fits(_type_of(given), _type_of(taken)):
        yield f"its type was {_type_of(old)}, and is {_type_of(new)}"
    for name in sorted(set(taken.get("required", ())) - set(given.get("required", ()))):
        yield f"{name} is {'no longer' if reads else 'now'} required"
    if "enum" in old and "enum" in new:
        yield from (f"lost the value {value!r}" for value in old["enum"] if value not in new["enum"])
    if reads:
        return
    if "enum" in new and "enum" not in old:
        yield "takes only listed values"
    if new.get("additionalProperties") is False and old.get("additionalProperties") is not False:
        yield "refuses unknown fields"
    narrowed = [word for word in LOWER_BOUNDS if new.get(word, -inf) > old.get(word, -inf)]
    narrowed += [word for word in UPPER_BOUNDS if new.get(word, inf) < old.get(word, inf)]
    narrowed += [word for word in ("pattern", "format") if word in new and new[word] != old.get(word)]
    yield from (f"its {word} was {old.get(word)!r}, and is {new[word]!r}" for word in narrowed)


def _type_of(schema):
    is_text_choice = "enum" in schema and all(isinstance(value, str) for value in schema["enum"])
    return schema.get("type", "string" if is_text_choice else None)


def _fits(given, taken):
    return taken in (None, given) or (given, taken) == ("integer", "number")


def part_breaks(old, new):
    """The breaks in one part of a surface: a table of schemas by name, with its `$defs`."""
    definitions = old.get("$defs", {}), new.get("$defs", {})
    found = []
    for name in sorted(old.keys() - {"$defs"}):
        if name not in new:
            found.append(f"{name}: removed")
            continue
        faults = breaks(old[name], new[name], reads=old[name].get("readOnly", False), definitions=definitions)
        found += [name + fault for fault in faults]
    return found


def trimmed(new, old):
    """`new` without the fields that `old` lacks, at any depth, so that `==` allows added fields."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: trimmed(value, old[name]) for name, value in new.items() if name in old}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [trimmed(*pair) for pair in zip(new, old, strict=True)]
    return new
