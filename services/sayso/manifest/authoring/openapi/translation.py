"""Translates OpenAPI schemas into JSON Schemas of what a request may hold."""

from collections import Counter
from functools import partial
from typing import Any

from sayso.manifest.authoring.openapi.flattening import (
    DESCRIBING,
    OPENAPI_ONLY,
    flattened,
    for_unicode_mode,
    modernised,
)
from sayso.manifest.authoring.openapi.linked_schemas import (
    Definition,
    Definitions,
    Named,
    everything,
    nearest,
)
from sayso.manifest.authoring.openapi.names import camel_case, unused
from sayso.manifest.authoring.openapi.quoting import unquoted_default
from sayso.manifest.authoring.openapi.references import look_up
from sayso.manifest.schema_patterns import pattern_fault
from sayso.manifest.schema_tree import Schema, map_children, type_names

COMBINING = frozenset({"allOf", "anyOf", "oneOf", "if", "then", "else", "dependentSchemas"})

_PARTIAL = COMBINING | {"not", "contains"}
_OTHER_FIELDS = {"additionalProperties", "unevaluatedProperties", "patternProperties"}
_NAMES_MORE_FIELDS = COMBINING | _OTHER_FIELDS | {"discriminator"}


class Translator:
    """A `complete` schema describes a whole value, so it can refuse fields that it does not list.

    One that is not complete, such as a `then`, only adds to another, and must allow its fields.
    """

    def __init__(self, root: Any, *, as_first_release: bool = False) -> None:
        self.root = root
        self.dropped_patterns: dict[str, str] = {}
        self._as_first_release = as_first_release
        self._definitions: Definitions = {}

    def bundle(self, arguments: Schema) -> tuple[Schema, bool]:
        """Makes a schema stand alone: what it refers to is inlined, or put in `$defs`.

        Also says whether distant schemas were left undescribed.
        """
        direct = Definition.of(arguments).links
        whole = everything(direct, self._define, is_bounded=not self._as_first_release)
        definitions = nearest(direct, self._define) if whole is None else whole
        links = direct + [link for each in definitions.values() for link in each.links]
        # Some schema of every cycle is referred to twice, so it gets a name and `expand` ends.
        names: dict[Named, str] = {}
        for named, uses in Counter(links).items():
            if uses > 1 and not definitions[named].is_small:
                wanted = camel_case(named.references[-1].rsplit("/", 1)[-1]) or "Schema"
                names[named] = unused(wanted, names.values())

        def expand(schema: Any) -> Any:
            if not isinstance(schema, dict):
                return schema
            expanded = map_children(schema, expand)
            if (named := expanded.pop("$ref", None)) is None:
                return expanded
            if named in names:
                return {"$ref": f"#/$defs/{names[named]}"} | expanded
            return expand(definitions[named].schema) | expanded

        shared = {name: expand(definitions[named].schema) for named, name in names.items()}
        return dict(expand(arguments), **({"$defs": shared} if shared else {})), whole is None

    def _define(self, named: Named) -> Definition:
        if named not in self._definitions:
            whole = {"allOf": [{"$ref": reference} for reference in named.references]}
            schema = self.translate_flat(flattened(self.root, whole), named.complete)
            self._definitions[named] = Definition.of(schema)
        return self._definitions[named]

    def translate(self, raw: Any, complete: bool = True) -> Any:
        if isinstance(raw, bool):
            return raw
        references, beside = self._split(raw)
        if not references or beside.keys() - DESCRIBING - OPENAPI_ONLY:
            return self.translate_flat(flattened(self.root, raw), complete)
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
                schema |= map_children({keyword: value}, partial(self.translate, complete=whole))
        if complete and schema.get("properties") and not flat.keys() & _NAMES_MORE_FIELDS:
            schema["additionalProperties"] = False
        if schema.get("additionalProperties") is False and "patternProperties" not in schema:
            # A field that is required but not listed would else be refused, and no call could pass.
            listed = schema.setdefault("properties", {})
            listed |= {name: {} for name in flat.get("required", []) if name not in listed}
        if "default" in schema and not self._as_first_release:
            schema["default"] = unquoted_default(schema)
        _loosen_one_of(schema)
        self._mend_pattern(schema)
        return _or_null(schema) if flat.get("nullable") else schema

    def writable(self, flat: Schema) -> Schema:
        """Without the fields that only responses have."""
        properties = flat.get("properties", {})
        read_only = {k for k, v in properties.items() if flattened(self.root, v).get("readOnly")}
        return without_fields(flat, read_only)

    def _split(self, raw: Any) -> tuple[list[str], Schema]:
        """The references that a schema is made of, and whatever else it says."""
        schema = modernised(raw)
        references, beside = [], Schema()
        if "$ref" in schema:
            look_up(self.root, schema["$ref"])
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
