"""A tool in a few words, for a model that was not sent its schema.

    Lists a shelf's books. [read] {shelf: integer, sort?: 'title'|'year' /* The order */}

This takes about half the bytes of JSON Schema. What does not fit is left out, the least useful
first, and `…` marks the place.
"""

from typing import Any, NamedTuple

from sayso.contracts.manifest import Tool
from sayso.manifest.schema_tree import Schema, resolve, type_names
from sayso.runtime.json_tree import compact, size_in_bytes


class _Detail(NamedTuple):
    depth: int
    """Levels of objects whose fields are shown."""
    comment: int
    """Characters of each field's description."""
    options: int
    """Values of an enum, or branches of a union."""
    optional_fields: int = 100


_MOST_DETAIL_FIRST = (
    _Detail(4, 300, 50),
    _Detail(3, 100, 20),
    _Detail(2, 50, 12),
    _Detail(2, 0, 8),
    _Detail(1, 0, 6),
    _Detail(1, 0, 4, optional_fields=8),
    _Detail(1, 0, 4, optional_fields=0),
)


class _TooLong(Exception):
    pass


def signature(tool: Tool, room: int) -> str:
    """At most `room` bytes as JSON."""
    about = f"{_clip(tool.description, room // 4)} [{tool.risk}]"
    for detail in _MOST_DETAIL_FIRST:
        try:
            text = f"{about} {_Writer(tool.arguments, detail, room).type(tool.arguments, 0)}"
        except _TooLong:
            continue
        if size_in_bytes(text) <= room:
            return text
    return f"{_clip(tool.description, room // 8)} [{tool.risk}] {{…}}"


def _clip(text: str, characters: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= characters else text[:characters] + "…"


class _Writer:
    def __init__(self, root: Schema, detail: _Detail, room: int) -> None:
        self._root, self._detail = root, detail
        # References can make a schema far larger than its text, so the work is bounded too.
        self._schemas_left = min(room // 2, 2000)

    def type(self, schema: Any, depth: float) -> str:
        self._schemas_left -= 1
        if self._schemas_left < 0:
            raise _TooLong
        if not isinstance(schema, dict):
            return "any" if schema else "never"
        parts = [self._own_type(schema, depth)]
        if "$ref" in schema:
            parts.append(self.type(resolve(self._root, schema["$ref"]), depth))
        parts += [self.type(part, depth) for part in schema.get("allOf", ())]
        if branches := schema.get("anyOf") or schema.get("oneOf"):
            parts.append(self._either([self.type(branch, depth) for branch in branches]))
        return " & ".join(dict.fromkeys(part for part in parts if part != "any")) or "any"

    def _own_type(self, schema: Schema, depth: float) -> str:
        if options := [schema["const"]] if "const" in schema else schema.get("enum"):
            return self._either([f"'{o}'" if isinstance(o, str) else compact(o) for o in options])
        names = type_names(schema) or ["object" if "properties" in schema else "any"]
        return "|".join(self._named_type(name, schema, depth) for name in names)

    def _named_type(self, name: str, schema: Schema, depth: float) -> str:
        if name == "array":
            # A list counts as half a level, so that one which holds itself comes to an end.
            is_shown = depth <= self._detail.depth
            return f"[{self.type(schema.get('items', True), depth + 0.5) if is_shown else '…'}]"
        if name == "object" and (schema.get("properties") or depth == 0):
            return f"{{{self._fields(schema, depth) if depth < self._detail.depth else '…'}}}"
        return f"string({schema['format']})" if name == "string" and "format" in schema else name

    def _fields(self, schema: Schema, depth: float) -> str:
        fields, required = schema.get("properties", {}), schema.get("required", ())
        optional = [name for name in fields if name not in required]
        left_out = set(optional[self._detail.optional_fields :])
        written = [
            f"{name}{'' if name in required else '?'}: {self.type(field, depth + 1)}"
            + self._comment(field)
            for name, field in fields.items()
            if name not in left_out
        ]
        return ", ".join(written + ["…"] * bool(left_out))

    def _comment(self, field: Any) -> str:
        if not (self._detail.comment and isinstance(field, dict)):
            return ""
        notes = [_clip(field.get("description", ""), self._detail.comment)]
        notes += [f"{key} {compact(field[key])}" for key in ("default", "maximum") if key in field]
        return f" /* {'; '.join(filter(None, notes))} */" if any(notes) else ""

    def _either(self, options: list[str]) -> str:
        options, most = list(dict.fromkeys(options)), self._detail.options
        return "|".join(options[:most] + ["…"] * (len(options) > most))
