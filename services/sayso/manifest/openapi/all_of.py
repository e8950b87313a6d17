"""Folds `$ref` and `allOf` into one schema, which models read better and which can be closed."""

from collections.abc import Iterator
from typing import Any

from sayso.manifest.openapi.dialect import (
    DESCRIBING,
    LOWER_BOUNDS,
    OPENAPI_ONLY,
    UPPER_BOUNDS,
    modernised,
)
from sayso.manifest.openapi.references import Inexpressible, look_up
from sayso.manifest.schema_tree import Schema, type_names


def flattened(root: Any, schema: Any) -> Schema:
    """Only the top level: properties and items stay as the document has them."""
    whole: Schema = {}
    for part in _parts(root, schema, [], ()):
        for keyword, value in part.items():
            if keyword not in whole or whole[keyword] == value:
                whole[keyword] = value
            else:
                _combine(whole, keyword, value)
    return whole


def _parts(root: Any, raw: Any, seen: list[str], heirs: tuple[str, ...]) -> Iterator[Schema]:
    """Bases come first, so that the schema which extends them has the last word."""
    schema = modernised(raw)
    if "$ref" in schema and (reference := schema.pop("$ref")) not in seen:
        seen.append(reference)
        yield from _parts(root, look_up(root, reference), seen, (*heirs, reference))
    for member in schema.pop("allOf", []):
        yield from _parts(root, member, seen, heirs)
    for keyword in ("oneOf", "anyOf"):
        # Pet is one of Cat and Dog, and Cat extends Pet: within Cat, that choice is made.
        if any(isinstance(b, dict) and b.get("$ref") in heirs for b in schema.get(keyword, [])):
            del schema[keyword]
    yield schema


def _combine(whole: Schema, keyword: str, new: Any) -> None:
    old = whole[keyword]
    if keyword in DESCRIBING | OPENAPI_ONLY | {"format"}:
        whole[keyword] = new
    elif keyword in LOWER_BOUNDS | UPPER_BOUNDS:
        whole[keyword] = max(old, new) if keyword in LOWER_BOUNDS else min(old, new)
    elif keyword == "required":
        whole[keyword] = list(dict.fromkeys(old + new))
    elif keyword == "properties":
        whole[keyword] = old | {k: _both(old.get(k, v), v) for k, v in new.items()}
    elif keyword in {"items", "additionalProperties", "unevaluatedProperties"}:
        whole[keyword] = _both(old, new)
    elif keyword == "enum":
        whole[keyword] = _common(keyword, [value for value in old if value in new])
    elif keyword == "type":
        whole[keyword] = _common_type(type_names(whole), type_names({"type": new}))
    else:
        whole["allOf"] = [*whole.get("allOf", []), {keyword: new}]


def _both(first: Any, second: Any) -> Any:
    if first is False or second is False:
        return False
    return first if first == second else {"allOf": [first, second]}


def _common_type(first: list[str], second: list[str]) -> str | list[str]:
    def allows(names: list[str], name: str) -> bool:
        return name in names or (name == "integer" and "number" in names)

    names = [n for n in dict.fromkeys(first + second) if allows(first, n) and allows(second, n)]
    return names[0] if len(_common("type", names)) == 1 else names


def _common(keyword: str, values: list[Any]) -> list[Any]:
    if not values:
        raise Inexpressible(f'the parts of an allOf disagree on "{keyword}", so no value fits')
    return values
