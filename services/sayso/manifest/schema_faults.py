"""What is wrong with an argument schema: for JSON Schema, for Bedrock, or for the browser."""

import math
import re
from collections.abc import Iterator
from typing import Any

import jsonschema_rs

from sayso.manifest.schema_patterns import STEP_LIMIT, is_ecmascript, pattern_fault
from sayso.manifest.schema_tree import (
    KEYWORDS,
    Schema,
    children,
    closed,
    enum_contradicts_type,
    is_local,
    resolve,
    subschemas,
)
from sayso.manifest.suggestions import suggestion
from sayso.runtime.json_tree import Place, descend, quoted

Faults = Iterator[tuple[Place, str]]

ARGUMENT_NAME = re.compile(r"(?!__proto__\Z)[a-zA-Z0-9_.-]{1,64}")
STANDARD_FORMATS = {"url": "uri", "json-pointer-uri-fragment": "uri-reference"}
"""For each format that only the browser's validator knows, the one to use instead."""

_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_META_SCHEMA = jsonschema_rs.Draft202012Validator({"$ref": _DIALECT}, offline=True)
_MAX_DEPTH = 100
_TYPES = "string, number, integer, boolean, object, array or null"
_SAME_VALUE = {"allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas"}
_INSTEAD = {
    "nullable": 'add "null" to "type"',
    "dependencies": 'use "dependentRequired" or "dependentSchemas"',
    "additionalItems": 'use "prefixItems" with "items"',
    **dict.fromkeys(
        ["$id", "$anchor", "$dynamicRef", "$dynamicAnchor"], 'refer to schemas as "#/$defs/Name"'
    ),
}


def compile_schema(arguments: Schema) -> jsonschema_rs.Validator:
    return jsonschema_rs.Draft202012Validator(
        closed(arguments),
        validate_formats=True,
        formats={"regex": is_ecmascript},
        pattern_options=STEP_LIMIT,
        offline=True,
    )


def schema_faults(arguments: Schema) -> list[tuple[Place, str]]:
    """Each stage relies on those before it, so the first that finds faults is the last to run."""
    for stage in (_value_faults, _syntax_faults, _meaning_faults, _compile_faults):
        if faults := list(dict.fromkeys(stage(arguments))):
            return faults
    return []


def _value_faults(arguments: Schema) -> Faults:
    for place, value in descend(arguments):
        if len(place) > _MAX_DEPTH:
            yield (), f"is nested more than {_MAX_DEPTH} levels deep."
            return
        if isinstance(value, float) and not math.isfinite(value):
            yield place, "is not a finite number."


def _syntax_faults(arguments: Schema) -> Faults:
    for error in _META_SCHEMA.iter_errors(arguments):
        place = tuple(error.instance_path)
        if place[-1:] == ("type",) and error.kind.name == "anyOf":
            yield place, f"must be {_TYPES}, in quotes, or a list of those."
        elif place[-1:] == ("required",) and isinstance(error.instance, bool):
            yield place, 'must be a list of names, beside the "properties" that holds them.'
        else:
            yield place, f"is not valid JSON Schema 2020-12: {error.message[:200]}."


def _meaning_faults(arguments: Schema) -> Faults:
    yield from _root_faults(arguments)
    schemas = dict(subschemas(arguments))
    known = {id(schema) for schema in schemas.values()}
    for place, schema in schemas.items():
        for keyword, value in schema.items():
            for cause in _keyword_faults(keyword, value):
                yield (*place, keyword), cause
        if enum_contradicts_type(schema):
            yield (*place, "enum"), 'has no value of its "type". Text needs quotes.'
        if "$ref" in schema:
            for cause in _reference_faults(arguments, schema, known):
                yield (*place, "$ref"), cause
        yield from _undeclared_requirements(schema if place else closed(schema), place)


def _root_faults(arguments: Schema) -> Faults:
    if arguments.get("type") != "object":
        yield (), 'must have "type": "object", as Bedrock requires.'
    for keyword in ("oneOf", "anyOf", "allOf"):
        if keyword in arguments:
            yield (keyword,), "is refused by Bedrock at the top level. Move it into a property."
    for name in arguments.get("properties", {}):
        if not ARGUMENT_NAME.fullmatch(name):
            cause = "must be named with 1 to 64 of a-z, A-Z, 0-9, _, . and -, and not __proto__."
            yield ("properties", name), cause


def _keyword_faults(keyword: str, value: Any) -> Iterator[str]:
    if keyword in _INSTEAD:
        yield f"is not supported: {_INSTEAD[keyword]}."
    elif keyword not in KEYWORDS and not keyword.startswith("x-"):
        yield f"is not a JSON Schema keyword.{suggestion(keyword, KEYWORDS)}"
    elif keyword == "$schema" and value.rstrip("#") != _DIALECT:
        yield "must be draft 2020-12, or be left out."
    elif keyword == "format" and value in STANDARD_FORMATS:
        yield f'"{value}" is not a JSON Schema format. Use "{STANDARD_FORMATS[value]}".'
    elif keyword in {"pattern", "patternProperties"}:
        for pattern in [value] if keyword == "pattern" else value:
            if fault := pattern_fault(pattern):
                yield f"{quoted(pattern)} {fault}."


def _reference_faults(arguments: Schema, schema: Schema, known: set[int]) -> Iterator[str]:
    reference = schema["$ref"]
    target = _target(arguments, schema)
    if not is_local(reference):
        yield f'{quoted(reference)} is never fetched. Put it in "$defs" and use "#/$defs/Name".'
    elif not isinstance(target, bool) and id(target) not in known:
        yield f"{quoted(reference)} points to no schema in this tool's arguments."
    elif _leads_to(schema, arguments, target):
        yield f"{quoted(reference)} leads back to itself, so validation would never end."


def _target(arguments: Schema, schema: Schema) -> Any:
    reference = schema.get("$ref")
    try:
        is_pointer = isinstance(reference, str) and is_local(reference)
        return resolve(arguments, schema["$ref"]) if is_pointer else None
    except LookupError:
        return None


def _leads_to(goal: Schema, arguments: Schema, start: Any) -> bool:
    """Whether `start` applies `goal` to the same value. Recursion into a part of it is fine."""
    waiting, seen = [start], set()
    while waiting:
        schema = waiting.pop()
        if isinstance(schema, dict) and id(schema) not in seen:
            seen.add(id(schema))
            waiting.append(_target(arguments, schema))
            waiting += [child for steps, child in children(schema) if steps[0] in _SAME_VALUE]
    return id(goal) in seen


def _undeclared_requirements(schema: Schema, place: Place) -> Faults:
    if schema.get("additionalProperties") is False and "patternProperties" not in schema:
        declared = schema.get("properties", {})
        for name in schema.get("required", []):
            if name not in declared:
                cause = f'{quoted(name)} is not in "properties", so no call could pass.'
                yield (*place, "required"), cause + suggestion(name, declared)


def _compile_faults(arguments: Schema) -> Faults:
    try:
        compile_schema(arguments)
    except jsonschema_rs.ValidationError as error:
        yield tuple(error.instance_path), f"cannot be used: {error.message[:200]}."
