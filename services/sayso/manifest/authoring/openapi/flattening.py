"""Rewrites the top level of an OpenAPI schema as one plain JSON Schema 2020-12.

Older keywords are replaced, and `$ref` and `allOf` are folded in. Models read the result better,
and only a schema that lists all its fields in one place can refuse other fields.
"""

import re
from collections.abc import Iterator
from typing import Any

from sayso.manifest.authoring.openapi.quoting import is_true, unquoted_keyword
from sayso.manifest.authoring.openapi.references import Inexpressible, look_up
from sayso.manifest.schema_faults import STANDARD_FORMATS
from sayso.manifest.schema_tree import (
    CONSTRAINTS,
    HOLDS_LIST,
    HOLDS_MAP,
    HOLDS_ONE,
    Schema,
    enum_contradicts_type,
    type_names,
)
from sayso.runtime.json_tree import compact

DESCRIBING = frozenset({"title", "description", "default", "deprecated"})
OPENAPI_ONLY = frozenset({"nullable", "readOnly", "discriminator"})
LOWER_BOUNDS = frozenset({"minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"})
UPPER_BOUNDS = frozenset({"maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"})
SUBTYPE = "x-sayso-subtype"
"""In a branch made for a discriminator, the reference to the subtype that it stands for."""

_HOLDING = (HOLDS_ONE | HOLDS_LIST | HOLDS_MAP) - {"$defs", "definitions"}
_KEPT = _HOLDING | CONSTRAINTS | DESCRIBING | OPENAPI_ONLY
_KINDS: dict[str, tuple[Any, str]] = {
    **dict.fromkeys(HOLDS_LIST | {"enum", "required"}, (list, "a list")),
    **dict.fromkeys(HOLDS_MAP, (dict, "an object")),
    **dict.fromkeys(LOWER_BOUNDS | UPPER_BOUNDS, (int | float, "a number")),
    **dict.fromkeys(("nullable", "readOnly"), (bool, "true or false")),
    **dict.fromkeys(("pattern", "format"), (str, "text")),
    "type": (str | list, "the name of a type"),
}
_PATTERN_TOKEN = re.compile(r"\[(?:\\.|[^\]\\])*\]|\\.")
_DESCRIPTION_CHARACTERS = 1000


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


def _parts(root: Any, raw: Any, seen: list[str], followed: tuple[str, ...]) -> Iterator[Schema]:
    """Yields the schemas that `raw` extends before `raw` itself, so that it overrides them.

    `followed` holds the references that led here.
    """
    schema = modernised(raw)
    if "$ref" in schema and (reference := schema.pop("$ref")) not in seen:
        seen.append(reference)
        yield from _parts(root, look_up(root, reference), seen, (*followed, reference))
    for member in schema.pop("allOf", []):
        yield from _parts(root, member, seen, followed)
    for keyword in ("oneOf", "anyOf"):
        # If Pet is one of Cat and Dog, and Cat extends Pet, Cat must not inherit that choice.
        branches = (branch for branch in schema.get(keyword, []) if isinstance(branch, dict))
        if any(branch.get(SUBTYPE, branch.get("$ref")) in followed for branch in branches):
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


def modernised(schema: Any) -> Schema:
    """Examples and vendor extensions are dropped, because the model is sent every byte."""
    if isinstance(schema, bool) or schema is None:
        return {"not": {}} if schema is False else {}
    if not isinstance(schema, dict):
        raise Inexpressible(f"{compact(schema)[:60]} stands where a schema should")
    kept = {
        keyword: unquoted_keyword(keyword, value)
        for keyword, value in schema.items()
        if keyword in _KEPT and (value is not None or keyword in {"const", "$ref"})
    }
    _replace_older_forms(kept)
    for keyword, value in kept.items():
        if keyword in _KINDS and not isinstance(value, _KINDS[keyword][0]):
            expected = _KINDS[keyword][1]
            raise Inexpressible(f'a schema\'s "{keyword}" is {compact(value)[:60]}, not {expected}')
    if enum_contradicts_type(kept):
        _reconcile_enum(kept)
    # OpenAPI 3.1 writes `format: binary` as a media type that has no encoding.
    is_octets = schema.get("contentMediaType") == "application/octet-stream"
    if kept.get("type") == "file" or (is_octets and "contentEncoding" not in schema):
        kept |= {"type": "string", "format": "binary"}
    if kept.get("format") in STANDARD_FORMATS:
        kept["format"] = STANDARD_FORMATS[kept["format"]]
    for keyword in kept.keys() & {"title", "description"}:
        kept[keyword] = shortened(str(kept[keyword]), _DESCRIPTION_CHARACTERS)
    return kept


def shortened(text: str, characters: int) -> str:
    text = text.strip()
    return text if len(text) <= characters else text[:characters].rsplit(" ", 1)[0] + "…"


def for_unicode_mode(pattern: str) -> str:
    r"""Mends what other engines allow and the u flag does not: `\_`, `\-` and `[\w-.]`."""

    def unescape(text: str, also_special: str) -> str:
        special = r"^$\.*+?()[]{}|/" + also_special
        return re.sub(r"\\(.)", lambda m: m[0] if m[1].isalnum() or m[1] in special else m[1], text)

    def mend(token: re.Match[str]) -> str:
        if not token[0].startswith("["):
            return unescape(token[0], "")
        return re.sub(r"(\\[dsw])-(?!\])", r"\1\\-", unescape(token[0], "-"))

    return _PATTERN_TOKEN.sub(mend, pattern)


def _reconcile_enum(schema: Schema) -> None:
    """No value fits both `type` and `enum`, so this takes what the author most likely meant."""
    if schema["type"] == "array":
        schema["items"] = {"allOf": [schema.get("items"), {"enum": schema.pop("enum")}]}
    elif schema["type"] == "string":
        schema["enum"] = [value if value is None else compact(value) for value in schema["enum"]]
    else:
        del schema["type"]


def _replace_older_forms(schema: Schema) -> None:
    for exclusive, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(schema.get(exclusive), bool) and schema.pop(exclusive) and bound in schema:
            schema[exclusive] = schema.pop(bound)
    if "$ref" in schema:
        # OpenAPI 3.0 ignores a `type` beside a `$ref`, so in real documents it is often wrong.
        schema.pop("type", None)
    if isinstance(schema.get("items"), list):
        schema["prefixItems"] = schema.pop("items")
    if isinstance(schema.get("required"), bool):
        del schema["required"]
    if isinstance(properties := schema.get("properties"), dict):
        marked = [
            k for k, v in properties.items() if isinstance(v, dict) and is_true(v.get("required"))
        ]
        if marked and isinstance(schema.setdefault("required", []), list):
            schema["required"] = schema["required"] + marked
    if isinstance(schema.get("required"), list):
        schema["required"] = list(dict.fromkeys(map(str, schema["required"])))
    if isinstance(schema.get("type"), list):
        # YAML reads an unquoted `null` as no value at all.
        schema["type"] = ["null" if name is None else str(name) for name in schema["type"]]
