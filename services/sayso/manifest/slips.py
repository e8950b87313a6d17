"""Mends the slips in a model's arguments that can be read in only one way.

There are three. JSON was sent as text where no text is allowed, as in `"12"` or `"[1, 2]"`. A whole
number was sent for text that goes into the URL, where both are spelled the same. Or `null` was sent
for an optional field that cannot be null. Anything else is left for the validator, and so arguments
that are valid never change.

A schema is first spelled out as its *forms*, one for each way through its `anyOf` and `oneOf`. A
form is the schemas that then apply together. A value is mended only if no form allows its type.
"""

import math
from collections.abc import Iterable
from contextlib import suppress
from itertools import product
from typing import Any

from pydantic_core import from_json

from sayso.contracts.base import JsonObject
from sayso.contracts.limits import is_too_deep
from sayso.manifest.schema_tree import Schema, resolve, type_names
from sayso.runtime.json_tree import descend

Form = tuple[Schema, ...]

_MOST_FORMS = 512
_TYPES = {type(None): "null", bool: "boolean", str: "string", list: "array", dict: "object"}


class _TooManyForms(Exception):
    pass


def mended(arguments: JsonObject, schema: Schema) -> JsonObject:
    with suppress(_TooManyForms):
        if not is_too_deep(arguments):
            return _mend_object(arguments, _forms(schema, schema), schema)
    return arguments


def _mend(value: Any, forms: list[Form], root: Schema) -> Any:
    if isinstance(value, str) and not _taking(value, forms):
        with suppress(ValueError):
            parsed = _parse(value)
            value = parsed if _taking(parsed, forms) else value
    # A fraction has several spellings: `1.10` and `1.1` are one number, and two versions.
    elif type(value) is int and not _taking(value, forms):
        as_text = (schema for form in _taking(str(value), forms) for schema in form)
        if any(schema.get("x-in") in ("path", "query") for schema in as_text):
            return str(value)
    if isinstance(value, dict):
        return _mend_object(value, _taking(value, forms), root)
    if isinstance(value, list):
        forms = _taking(value, forms)
        return [_mend(item, _inside(forms, at, root), root) for at, item in enumerate(value)]
    return value


def _mend_object(fields: JsonObject, forms: list[Form], root: Schema) -> JsonObject:
    forms = [form for form in forms if all(_is_meant(schema, fields) for schema in form)]
    required = {name for form in forms for schema in form for name in schema.get("required", ())}
    kept = {}
    for name, value in fields.items():
        inner = _inside(forms, name, root)
        if value is not None or name in required or not inner or _taking(None, inner):
            kept[name] = _mend(value, inner, root)
    return kept


def _parse(text: str) -> Any:
    parsed = from_json(text, allow_inf_nan=False)
    if is_too_deep(parsed) or any(value in (math.inf, -math.inf) for _, value in descend(parsed)):
        raise ValueError("No browser could be sent this.")
    return parsed


def _is_meant(schema: Schema, fields: JsonObject) -> bool:
    """False if the object lacks a field that this schema needs, or is tagged as another kind."""
    for name, field in schema.get("properties", {}).items():
        tags = _options(field) if isinstance(field, dict) else None
        is_tag = tags and len(tags) == 1 and isinstance(tags[0], str)
        if tags and is_tag and fields.get(name) not in (None, *tags):
            return False
    return all(name in fields for name in schema.get("required", ()))


def _options(schema: Schema) -> list[Any] | None:
    return [schema["const"]] if "const" in schema else schema.get("enum")


def _taking(value: Any, forms: list[Form]) -> list[Form]:
    """The forms that allow a value of this type."""
    kind = _type(value)
    names = {kind, "integer"} if kind == "number" and value % 1 == 0 else {kind}

    def allows(schema: Schema) -> bool:
        types, options = type_names(schema), _options(schema)
        has_option = options is None or kind in map(_type, options)
        return has_option and (not types or not names.isdisjoint(types))

    return [form for form in forms if all(map(allows, form))]


def _type(value: Any) -> str:
    return _TYPES.get(type(value), "number")


def _inside(forms: list[Form], key: str | int, root: Schema) -> list[Form]:
    """The forms of one field or item. Each is kept once, or they would multiply at every level."""
    inner = (
        found for form in forms for found in _all_of(_forms(_part(s, key), root) for s in form)
    )
    return list({tuple(map(id, form)): form for form in inner}.values())


def _part(schema: Schema, key: str | int) -> Any:
    if isinstance(key, int):
        first = schema.get("prefixItems", ())
        return first[key] if key < len(first) else schema.get("items", True)
    others = "patternProperties" in schema or schema.get("additionalProperties", True)
    return schema.get("properties", {}).get(key, others)


def _forms(schema: Schema | bool, root: Schema) -> list[Form]:
    if isinstance(schema, bool):
        return [()] if schema else []
    choices = [[part] for part in schema.get("allOf", ())]
    choices += [schema[keyword] for keyword in ("anyOf", "oneOf") if keyword in schema]
    if "$ref" in schema:
        choices.append([resolve(root, schema["$ref"])])
    spelled = ([form for part in choice for form in _forms(part, root)] for choice in choices)
    return _all_of([[(schema,)], *spelled])


def _all_of(choices: Iterable[list[Form]]) -> list[Form]:
    choices = list(choices)
    if math.prod(map(len, choices)) > _MOST_FORMS:
        raise _TooManyForms
    return [sum(chosen, ()) for chosen in product(*choices)]
