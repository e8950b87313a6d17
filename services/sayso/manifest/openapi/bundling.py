"""Makes a tool's schema stand alone: what it refers to is inlined, or copied to `$defs`."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from sayso.manifest.faults import TOOL_BYTES
from sayso.manifest.openapi.names import camel_case, unused
from sayso.manifest.openapi.references import Inexpressible
from sayso.manifest.openapi.schemas import Named, Translator
from sayso.manifest.schema_tree import Schema, map_children, subschemas
from sayso.runtime.json_tree import size_in_bytes

_SMALL_BYTES = 200


@dataclass(frozen=True)
class _Definition:
    schema: Schema
    links: list[Named]
    size: int


class Bundler:
    def __init__(self, translator: Translator) -> None:
        self._translator = translator
        self._definitions: dict[Named, _Definition] = {}

    def bundle(self, arguments: Schema) -> Schema:
        # A cycle is entered once and closed once, so it always has a member here.
        names: dict[Named, str] = {}
        for named, uses in self._uses(arguments).items():
            definition = self._definition(named)
            if uses > 1 and (definition.links or definition.size > _SMALL_BYTES):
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
            return expand(self._definition(named).schema) | expanded

        shared = {name: expand(self._definition(named).schema) for named, name in names.items()}
        return dict(expand(arguments), **({"$defs": shared} if shared else {}))

    def _uses(self, arguments: Schema) -> Counter[Named]:
        uses: Counter[Named] = Counter()
        waiting, size = _links(arguments), 0
        for named in waiting:
            uses[named] += 1
            if uses[named] == 1:
                waiting += self._definition(named).links
                size += self._definition(named).size
            if size > 2 * TOOL_BYTES:
                raise Inexpressible(f"its schemas take more than {TOOL_BYTES:,} bytes")
        return uses

    def _definition(self, named: Named) -> _Definition:
        if named not in self._definitions:
            schema = self._translator.definition(named)
            self._definitions[named] = _Definition(schema, _links(schema), size_in_bytes(schema))
        return self._definitions[named]


def _links(schema: Schema) -> list[Named]:
    return [inner["$ref"] for _, inner in subschemas(schema) if "$ref" in inner]
