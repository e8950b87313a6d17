"""Chooses which of the schemas that a tool refers to are written into it.

In an API whose entities refer to each other, every tool would hold every entity, and the manifest
would grow with the square of their number. Such a tool describes only the nearest ones.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from sayso.manifest.authoring.openapi.subtypes import is_branch
from sayso.manifest.loading import TOOL_BYTES
from sayso.manifest.schema_tree import Schema, subschemas
from sayso.runtime.json_tree import size_in_bytes

_MOST_SHARED = 16
_MOST_LEVELS = 16
_FEW_BYTES = 16 * 1024
_MOST_BYTES = TOOL_BYTES * 3 // 4
_NEAREST_BYTES = 2048
_SMALL_BYTES = 200


class Named(NamedTuple):
    """The value of a `$ref` until its target is inlined or moved to `$defs`."""

    references: tuple[str, ...]
    """Usually one. Several are an `allOf` of them."""
    complete: bool
    """Whether it describes a whole value. `Translator` explains what follows from that."""


class Definition(NamedTuple):
    schema: Schema
    links: list[Named]
    size: int

    @classmethod
    def of(cls, schema: Schema) -> "Definition":
        links = [inner["$ref"] for _, inner in subschemas(schema) if "$ref" in inner]
        return cls(schema, links, size_in_bytes(schema))

    @property
    def is_small(self) -> bool:
        return not self.links and self.size <= _SMALL_BYTES


Definitions = dict[Named, Definition]


def everything(
    links: Iterable[Named], define: Callable[[Named], Definition], *, is_bounded: bool
) -> Definitions | None:
    """All that the links lead to, or None as soon as that is seen to be too much.

    A large tree of schemas is kept whole. What marks linked entities is that many schemas are
    reached in several ways, or that the way leads on and on.
    """
    found: Definitions = {}
    waiting = [(named, 1) for named in links]
    uses: Counter[Named] = Counter()
    size = shared = levels = 0
    for named, level in waiting:
        uses[named] += 1
        if uses[named] == 1:
            found[named] = define(named)
            waiting += [(inner, level + 1) for inner in found[named].links]
            size += found[named].size
            levels = level
        elif uses[named] == 2 and found[named].links and not is_branch(named.references[0]):
            shared += 1
        most_bytes = _FEW_BYTES if shared > _MOST_SHARED else _MOST_BYTES
        if size > 2 * TOOL_BYTES or (is_bounded and (size > most_bytes or levels > _MOST_LEVELS)):
            return None
    return found


def nearest(links: Iterable[Named], define: Callable[[Named], Definition]) -> Definitions:
    """The closest schemas that fit a budget. Each of the others keeps only its type."""
    found: Definitions = {}
    waiting = [(named, _FEW_BYTES) for named in links]
    size = 0
    for named, budget in waiting:
        if named in found:
            continue
        definition = define(named)
        if definition.is_small or size + definition.size <= budget:
            found[named] = definition
            waiting += [(inner, _NEAREST_BYTES) for inner in definition.links]
            size += definition.size
        else:
            found[named] = Definition.of(_outline(definition.schema))
    return found


def _outline(schema: Schema) -> Schema:
    kind = schema.get("type", "object" if "properties" in schema else None)
    return ({"type": kind} if kind else {}) | {"description": "Not described here."}
