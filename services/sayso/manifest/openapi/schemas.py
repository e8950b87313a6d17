"""Translates OpenAPI schemas into JSON Schemas of what a request may hold."""

from typing import Any, NamedTuple

from sayso.manifest.openapi.all_of import flattened
from sayso.manifest.openapi.dialect import (
    DESCRIBING,
    OPENAPI_ONLY,
    for_unicode_mode,
    modernised,
)
from sayso.manifest.openapi.references import look_up
from sayso.manifest.schema_patterns import pattern_fault
from sayso.manifest.schema_tree import Schema, map_children, type_names

COMBINING = frozenset({"allOf", "anyOf", "oneOf", "if", "then", "else", "dependentSchemas"})

_PARTIAL = COMBINING | {"not", "contains"}
_NAMES_MORE_FIELDS = COMBINING | {
    "additionalProperties",
    "unevaluatedProperties",
    "patternProperties",
    "discriminator",
}


class Named(NamedTuple):
    """Stands as the value of a `$ref`, until `bundling` inlines it or gives it a name."""

    references: tuple[str, ...]
    """Usually one. Several are an `allOf` of them."""
    complete: bool


class Translator:
    """A schema is `complete` unless it only adds to another, whose fields it must then let in."""

    def __init__(self, root: Any) -> None:
        self._root = root
        self.dropped_patterns: dict[str, str] = {}

    def definition(self, named: Named) -> Schema:
        whole = {"allOf": [{"$ref": reference} for reference in named.references]}
        return self.translate_flat(flattened(self._root, whole), named.complete)

    def translate(self, raw: Any, complete: bool = True) -> Any:
        if isinstance(raw, bool):
            return raw
        references, beside = self._split(raw)
        if not references or beside.keys() - DESCRIBING - OPENAPI_ONLY:
            return self.translate_flat(flattened(self._root, raw), complete)
        link: Schema = {"$ref": Named(tuple(dict.fromkeys(references)), complete)}
        described = {keyword: value for keyword, value in beside.items() if keyword in DESCRIBING}
        return (_or_null(link) if beside.get("nullable") else link) | described

    def translate_flat(self, flat: Schema, complete: bool = True) -> Schema:
        flat = self.writable(flat)
        adds_fields = flat.keys() & {"properties", "discriminator", "allOf"} or (
            "oneOf" in flat and "anyOf" in flat
        )
        schema: Schema = {}
        for keyword, value in flat.items():
            is_choice = keyword in {"oneOf", "anyOf"} and not adds_fields
            whole = complete and (is_choice or keyword not in _PARTIAL)
            if keyword not in OPENAPI_ONLY:
                schema |= self._translate_children({keyword: value}, whole)
        if complete and schema.get("properties") and not flat.keys() & _NAMES_MORE_FIELDS:
            schema["additionalProperties"] = False
        if schema.get("additionalProperties") is False and "patternProperties" not in schema:
            undeclared = [
                n for n in flat.get("required", []) if n not in flat.get("properties", {})
            ]
            schema["properties"] = schema.get("properties", {}) | {n: {} for n in undeclared}
        _loosen_one_of(schema)
        self._mend_pattern(schema)
        return _or_null(schema) if flat.get("nullable") else schema

    def writable(self, flat: Schema) -> Schema:
        """Without the fields that only responses have."""
        properties = flat.get("properties", {})
        read_only = {k for k, v in properties.items() if flattened(self._root, v).get("readOnly")}
        return without_fields(flat, read_only)

    def _translate_children(self, schema: Schema, complete: bool) -> Schema:
        return map_children(schema, lambda child: self.translate(child, complete))

    def _split(self, raw: Any) -> tuple[list[str], Schema]:
        """The references that a schema is made of, and whatever else it says."""
        schema = modernised(raw)
        references, beside = [], Schema()
        if "$ref" in schema:
            look_up(self._root, schema["$ref"])
            references.append(schema.pop("$ref"))
        for member in schema.pop("allOf", []):
            inner_references, inner_beside = self._split(member)
            references += inner_references
            beside |= inner_beside
        return references, beside | schema

    def _mend_pattern(self, schema: Schema) -> None:
        if (pattern := schema.get("pattern")) is None or not pattern_fault(pattern):
            return
        schema["pattern"] = for_unicode_mode(pattern)
        if fault := pattern_fault(schema["pattern"]):
            self.dropped_patterns[pattern] = fault
            del schema["pattern"]


def without_fields(flat: Schema, names: set[str]) -> Schema:
    if not names:
        return flat
    return flat | {
        "properties": {k: v for k, v in flat["properties"].items() if k not in names},
        "required": [name for name in flat.get("required", []) if name not in names],
    }


def _loosen_one_of(schema: Schema) -> None:
    """Documents use `oneOf` for shapes that overlap, and "exactly one" would refuse good calls."""
    branches = schema.get("oneOf", [])
    picks_a_field = all(isinstance(b, dict) and b.keys() == {"required"} for b in branches)
    if not picks_a_field and "anyOf" not in schema:
        schema["anyOf"] = schema.pop("oneOf")


def _or_null(schema: Schema) -> Schema:
    if schema.keys() & (_PARTIAL | {"$ref", "const"}):
        described = {keyword: value for keyword, value in schema.items() if keyword in DESCRIBING}
        rest = {keyword: value for keyword, value in schema.items() if keyword not in DESCRIBING}
        return described | {"anyOf": [rest, {"type": "null"}]}
    if "type" in schema and "null" not in type_names(schema):
        schema = schema | {"type": [*type_names(schema), "null"]}
    if "enum" in schema and None not in schema["enum"]:
        schema = schema | {"enum": [*schema["enum"], None]}
    return schema
