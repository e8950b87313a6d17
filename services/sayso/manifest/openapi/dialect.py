"""Rewrites one level of an OpenAPI schema in the keywords of JSON Schema 2020-12."""

import re
from typing import Any

from sayso.manifest.openapi.references import Inexpressible
from sayso.manifest.schema_faults import STANDARD_FORMATS
from sayso.manifest.schema_tree import (
    CONSTRAINTS,
    HOLDS_LIST,
    HOLDS_MAP,
    HOLDS_ONE,
    Schema,
    enum_contradicts_type,
)
from sayso.runtime.json_tree import compact

DESCRIBING = frozenset({"title", "description", "default", "deprecated"})
OPENAPI_ONLY = frozenset({"nullable", "readOnly", "discriminator"})
LOWER_BOUNDS = frozenset({"minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"})
UPPER_BOUNDS = frozenset({"maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"})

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


def modernised(schema: Any) -> Schema:
    """Examples and vendor extensions are dropped, because the model is sent every byte."""
    if isinstance(schema, bool) or schema is None:
        return {"not": {}} if schema is False else {}
    if not isinstance(schema, dict):
        raise Inexpressible(f"{compact(schema)[:60]} stands where a schema should")
    kept = {
        keyword: value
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
    if kept.get("type") == "file" or _is_raw_content(schema):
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
    """As it stands no value would fit, so the likeliest meaning is taken."""
    if schema["type"] == "array":
        schema["items"] = {"allOf": [schema.get("items"), {"enum": schema.pop("enum")}]}
    elif schema["type"] == "string":
        schema["enum"] = [value if value is None else compact(value) for value in schema["enum"]]
    else:
        del schema["type"]


def _is_raw_content(schema: Schema) -> bool:
    """How OpenAPI 3.1 writes `format: binary`."""
    is_octets = schema.get("contentMediaType") == "application/octet-stream"
    return is_octets and "contentEncoding" not in schema


def _replace_older_forms(schema: Schema) -> None:
    for exclusive, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(schema.get(exclusive), bool) and schema.pop(exclusive) and bound in schema:
            schema[exclusive] = schema.pop(bound)
    if "$ref" in schema:
        # OpenAPI 3.0 ignores it there, so documents get away with a wrong one.
        schema.pop("type", None)
    if isinstance(schema.get("items"), list):
        schema["prefixItems"] = schema.pop("items")
    if isinstance(schema.get("required"), bool):
        del schema["required"]
    if isinstance(properties := schema.get("properties"), dict):
        marked = [
            k for k, v in properties.items() if isinstance(v, dict) and v.get("required") is True
        ]
        if marked and isinstance(schema.setdefault("required", []), list):
            schema["required"] = schema["required"] + marked
    if isinstance(schema.get("required"), list):
        schema["required"] = list(dict.fromkeys(map(str, schema["required"])))
    if isinstance(schema.get("type"), list):
        # YAML reads an unquoted `null` as no value at all.
        schema["type"] = ["null" if name is None else str(name) for name in schema["type"]]
