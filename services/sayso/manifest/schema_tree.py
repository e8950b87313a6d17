"""Walks an argument schema. The keywords are those that validator and page both support."""

from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import unquote

from sayso.runtime.json_tree import Place

Schema = dict[str, Any]

HOLDS_ONE = frozenset(
    {"items", "contains", "unevaluatedItems", "not", "if", "then", "else"}
    | {"additionalProperties", "unevaluatedProperties", "propertyNames"}
)
HOLDS_LIST = frozenset({"allOf", "anyOf", "oneOf", "prefixItems"})
HOLDS_MAP = frozenset(
    {"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"}
)
CONSTRAINTS = frozenset(
    {"$ref", "type", "enum", "const", "format", "pattern", "minLength", "maxLength"}
    | {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
    | {"minItems", "maxItems", "uniqueItems", "minContains", "maxContains"}
    | {"required", "dependentRequired", "minProperties", "maxProperties"}
)
ANNOTATIONS = frozenset(
    {"title", "description", "default", "examples", "example", "deprecated", "discriminator"}
    | {"readOnly", "writeOnly", "contentEncoding", "contentMediaType", "$comment", "$schema"}
)
KEYWORDS = HOLDS_ONE | HOLDS_LIST | HOLDS_MAP | CONSTRAINTS | ANNOTATIONS

_PYTHON_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int, float),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
}


def children(schema: Schema) -> Iterator[tuple[Place, Any]]:
    for keyword, value in schema.items():
        if keyword in HOLDS_ONE:
            yield (keyword,), value
        elif keyword in HOLDS_LIST and isinstance(value, list):
            yield from (((keyword, index), child) for index, child in enumerate(value))
        elif keyword in HOLDS_MAP and isinstance(value, dict):
            yield from (((keyword, name), child) for name, child in value.items())


def subschemas(schema: Any, place: Place = ()) -> Iterator[tuple[Place, Schema]]:
    """The schema and every schema in it. Values, such as a `default`, are not entered."""
    if isinstance(schema, dict):
        yield place, schema
        for steps, child in children(schema):
            yield from subschemas(child, place + steps)


def map_children(schema: Schema, change: Callable[[Any], Any]) -> Schema:
    changed = dict(schema)
    for keyword, value in schema.items():
        if keyword in HOLDS_ONE:
            changed[keyword] = change(value)
        elif keyword in HOLDS_LIST and isinstance(value, list):
            changed[keyword] = [change(child) for child in value]
        elif keyword in HOLDS_MAP and isinstance(value, dict):
            changed[keyword] = {name: change(child) for name, child in value.items()}
    return changed


def closed(arguments: Schema) -> Schema:
    """Undeclared arguments are refused unless the schema says otherwise.

    Otherwise a model could add a `baseUrl`, and a registry that spreads its arguments into an
    SDK's options would pass it on.
    """
    if "additionalProperties" in arguments or "unevaluatedProperties" in arguments:
        return arguments
    declares_elsewhere = arguments.keys() & {"$ref", "if", "dependentSchemas"}
    keyword = "unevaluatedProperties" if declares_elsewhere else "additionalProperties"
    return arguments | {keyword: False}


def type_names(schema: Schema) -> list[str]:
    names = schema.get("type", [])
    return [names] if isinstance(names, str) else names


def enum_contradicts_type(schema: Schema) -> bool:
    allowed = {kind for name in type_names(schema) for kind in _PYTHON_TYPES.get(name, ())}
    kinds = {type(value) for value in schema.get("enum", []) if value is not None}
    return bool(allowed and kinds and not allowed & kinds)


def is_local(reference: str) -> bool:
    return reference == "#" or reference.startswith("#/")


def resolve(root: Any, reference: str) -> Any:
    """What a local `$ref` points to. Raises `LookupError`."""
    value = root
    for token in unquote(reference).split("/")[1:]:
        key = token.replace("~1", "/").replace("~0", "~")
        if isinstance(value, list) and key.isdecimal():
            value = value[int(key)]
        elif isinstance(value, dict):
            value = value[key]
        else:
            raise LookupError(reference)
    return value
