"""What a schema says about a value, read only as deep as a rule asks."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from sayso.manifest.authoring.inference.words import noun
from sayso.manifest.authoring.openapi.flattening import flattened
from sayso.manifest.authoring.openapi.references import Inexpressible, followed
from sayso.manifest.card_faults import is_field_name
from sayso.manifest.schema_tree import Schema, type_names

SCALARS = frozenset({"string", "number", "boolean"})

_ENVELOPES = {"data", "result", "item", "payload", "response", "resource"}
_BESIDE_CONTENTS = {"link", "meta", "included", "jsonapi", "success", "ok", "error", "message"}
_BESIDE_CONTENTS |= {"status", "code", "warning", "request id"}
_LONGEST_NAME = 60
"""Three such names fit in a manifest's dotted path."""


class Shapes:
    """Reads the schemas of one document. Each is read once, however many refer to it."""

    def __init__(self, root: Any) -> None:
        self.root = root
        self._named: dict[str, Shape] = {}

    def of(self, schema: Any) -> "Shape":
        reference = schema.get("$ref") if isinstance(schema, dict) and len(schema) == 1 else None
        if not isinstance(reference, str):
            return Shape(self, schema)
        return self._named.setdefault(reference, Shape(self, schema))


class Shape:
    """The branches of a choice are taken together. A broken schema says nothing."""

    def __init__(self, shapes: Shapes, schema: Any) -> None:
        self._shapes, self._schema = shapes, schema

    @cached_property
    def _branches(self) -> list[Schema]:
        branches, waiting, seen = [], [self._schema], set()
        try:
            while waiting:
                if id(schema := waiting.pop()) not in seen:
                    seen.add(id(schema))
                    branches.append(flat := flattened(self._shapes.root, schema))
                    waiting += reversed(flat.get("oneOf", []) + flat.get("anyOf", []))
        except (Inexpressible, RecursionError):
            return []
        # A form has no null, so it may take the empty text to clear a field.
        return [branch for branch in branches if branch.get("enum") != [""]]

    @cached_property
    def types(self) -> frozenset[str]:
        """With integers as numbers, and without null."""
        names = {name for branch in self._branches for name in type_names(branch)}
        implied = {"properties": "object", "items": "array"}
        names |= {name for key, name in implied.items() if self.keyword(key)}
        return frozenset("number" if name == "integer" else name for name in names - {"null"})

    @cached_property
    def fields(self) -> dict[str, "Shape"]:
        """Those that a dotted path can name."""
        fields: dict[str, Shape] = {}
        for branch in self._branches:
            for name, schema in branch.get("properties", {}).items():
                if is_field_name(name) and len(name) <= _LONGEST_NAME:
                    fields.setdefault(name, self._shapes.of(schema))
        return fields

    @cached_property
    def items(self) -> "Shape":
        return self._shapes.of(self.keyword("items"))

    @cached_property
    def values(self) -> "Shape":
        """Those of a map, whose keys are free."""
        return self._shapes.of(self.keyword("additionalProperties"))

    @cached_property
    def required(self) -> frozenset[str]:
        return frozenset(self._branches[0].get("required", []) if self._branches else ())

    @property
    def description(self) -> str:
        return str(self.keyword("description") or "")

    @property
    def is_write_only(self) -> bool:
        try:
            schema = followed(self._shapes.root, self._schema)
        except Inexpressible:
            return False
        is_marked = isinstance(schema, dict) and bool(schema.get("writeOnly"))
        return is_marked or self.keyword("format") == "password"

    def keyword(self, keyword: str) -> Any:
        return next((branch[keyword] for branch in self._branches if keyword in branch), None)


class Field(NamedTuple):
    path: str
    shape: Shape
    is_required: bool = False

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]


def fields_of(shape: Shape, holder: Field | None = None) -> list[Field]:
    prefix = f"{holder.path}." if holder else ""
    return [
        Field(prefix + name, inner, name in shape.required) for name, inner in shape.fields.items()
    ]


def unwrapped(fields: Sequence[Field], kind: str, *, is_response: bool = False) -> list[Field]:
    """An object's own fields, out of an envelope such as `data`, or `book` for that `kind`."""
    inside = [field for field in fields if noun(field.name) not in _BESIDE_CONTENTS]
    if len(inside) == 1 and inside[0].shape.types == {"object"} and inside[0].shape.fields:
        name = noun(inside[0].name)
        # A request's only field may be one of many that its object has. A response has them all.
        is_alone = is_response and len(fields) == 1
        if is_alone or name in _ENVELOPES or set(name.split()) & set(kind.split()):
            return list(_with_attributes(fields_of(inside[0].shape, inside[0])))
    return list(fields)


def _with_attributes(fields: Sequence[Field]) -> Iterator[Field]:
    """JSON:API keeps all but an object's `id` and `type` in `attributes`."""
    is_json_api = any(field.name == "type" for field in fields)
    for field in fields:
        if is_json_api and field.name == "attributes" and field.shape.fields:
            yield from fields_of(field.shape, field)
        else:
            yield field
