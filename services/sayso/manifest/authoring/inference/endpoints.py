"""A tool beside its OpenAPI operation: what it does, what it takes, and what it returns."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from sayso.contracts.manifest import Tool
from sayso.manifest.authoring.inference.identifiers import are_different_keys
from sayso.manifest.authoring.inference.shapes import Field, Shape, Shapes, fields_of, unwrapped
from sayso.manifest.authoring.inference.words import (
    CREATES,
    UPDATES,
    as_verb,
    first_sentence,
    noun,
    plain_text,
    singular,
    words,
)
from sayso.manifest.authoring.openapi.document import Api, Operation
from sayso.manifest.authoring.openapi.references import Inexpressible, entries, followed
from sayso.manifest.operations import PLACEHOLDER, path_arguments, path_segments, route

Path = tuple[str, ...]
"""A path's segments, with `{}` for each placeholder."""

ITEM = "{}"

_FORMAT_SUFFIX = re.compile(r"\.json$")
_SHAPES_THE_RESPONSE = re.compile(
    r"fields|expand|include|exclude|select|format|pretty|view|embed|limit|offset", re.IGNORECASE
)
_PAGING = {"total count", "has more", "next page", "next cursor", "next page token"}


class Endpoint:
    def __init__(self, tool: Tool, operation: Operation, shapes: Shapes) -> None:
        self.tool, self.method = tool, operation.method
        self._operation, self._shapes = operation, shapes
        segments = [_FORMAT_SUFFIX.sub("", each) for each in path_segments(tool.operation or "")]
        self.path: Path = tuple(map(route, segments))
        self.placeholders: list[str] = PLACEHOLDER.findall("/".join(segments))
        self.is_item = self.path[-1:] == (ITEM,)
        self.kind = next((noun(each) for each in reversed(self.path) if ITEM not in each), "")
        """What the path is about, such as `issue`."""
        self.summary = plain_text(operation.fields.get("summary"))
        self.description = plain_text(operation.fields.get("description"))

    @cached_property
    def verb(self) -> str | None:
        """What the operation says that it does. A summary's first word counts even if unknown."""
        opening = words(first_sentence(self.summary or self.description))[:2]
        opening = opening[1:] if opening and opening[0].endswith("ly") else opening
        if opening and (verb := as_verb(opening[0])):
            return verb
        if opening and self.summary and self.summary.isascii() and " " in self.summary:
            return opening[0]
        # An id that only repeats the method and the path, such as `PutBooks`, says nothing.
        own = set(words(" ".join([self.method, *self.path])))
        return next(
            (w for w in words(self._operation.id) if w not in own and as_verb(w) == w), None
        )

    @cached_property
    def is_update(self) -> bool:
        if self.tool.risk != "write" or not self.changes:
            return False
        if self.method == "POST":
            return self.verb in UPDATES or (self.is_item and self.verb is None)
        return self.method in {"PATCH", "PUT"}

    @property
    def is_create(self) -> bool:
        if self.method != "POST" or self.tool.risk != "write" or self.is_item or not self.path:
            return False
        is_plural = singular(self.path[-1]) != self.path[-1]
        return self.verb in CREATES or (self.verb is None and is_plural)

    @cached_property
    def arguments(self) -> dict[str, Field]:
        schema = self.tool.arguments
        return {field.path: field for field in fields_of(Shapes(schema).of(schema))}

    @cached_property
    def address(self) -> list[Field]:
        """The arguments in the path, in its order. Empty unless each placeholder has one."""
        filling = {placeholder: name for name, placeholder in path_arguments(self.tool).items()}
        names = [filling.get(placeholder, "") for placeholder in self.placeholders]
        return [self.arguments[n] for n in names] if self.arguments.keys() >= set(names) else []

    @cached_property
    def query(self) -> dict[str, Field]:
        """Without the optional ones that only shape the response, such as `expand`."""
        return {
            name: field
            for name, field in self.arguments.items()
            if self._in(name) == "query"
            and (field.is_required or not _SHAPES_THE_RESPONSE.search(name))
        }

    @cached_property
    def changes(self) -> list[Field]:
        """The fields of the body. Without a body, the arguments in the query."""
        body = [
            field
            for name, field in self.arguments.items()
            if field not in self.address and self._in(name) != "query"
        ]
        if len(body) == 1 and self._in(body[0].path) == "body" and body[0].shape.fields:
            body = fields_of(body[0].shape, body[0])
        return unwrapped(body, self.kind) or list(self.query.values())

    @cached_property
    def statuses(self) -> list[str]:
        """Those of success."""
        return sorted(s for s in entries(self._operation.fields, "responses") if s.startswith("2"))

    @cached_property
    def response_schema(self) -> Any:
        responses = entries(self._operation.fields, "responses")
        for status in self.statuses:
            try:
                content = entries(followed(self._shapes.root, responses[status]), "content")
            except Inexpressible:
                return None
            for media_type, media in content.items():
                if re.search(r"json|\*", media_type) and (schema := entries(media, "schema")):
                    return schema
        return None

    @cached_property
    def response(self) -> Shape:
        return self._shapes.of(self.response_schema)

    @cached_property
    def returned(self) -> dict[str, Field]:
        """The fields of the one object that it returns, by their words, such as `due date`."""
        shape = self.response
        fields = unwrapped(fields_of(shape), self.kind, is_response=True)
        by_words = {" ".join(words(f.name)): f for f in fields if not f.shape.is_write_only}
        return by_words if shape.types == {"object"} and not by_words.keys() & _PAGING else {}

    def _in(self, argument: str) -> object:
        declared: Any = self.tool.arguments.get("properties", {})
        return declared[argument].get("x-in") if isinstance(declared[argument], dict) else None


class Endpoints:
    """The tools of one manifest, so that no rule can name a tool that the manifest lacks."""

    def __init__(self, tools: Sequence[Tool], api: Api) -> None:
        shapes = Shapes(api.root)
        self.by_name = {
            tool.name: Endpoint(tool, operation, shapes)
            for tool in tools
            if (operation := api.find(tool.operation))
        }
        self._by_path: dict[tuple[str, Path], list[Endpoint]] = {}
        for endpoint in self.by_name.values():
            self._by_path.setdefault((endpoint.method, endpoint.path), []).append(endpoint)
        self._items = {
            (path[:-2], noun(path[-2])): path
            for method, path in self._by_path
            if method == "GET" and path[1:] and path[-1] == ITEM and ITEM not in path[-2]
        }

    def at(self, method: str, path: Path) -> Endpoint | None:
        """None too if several share the path, since nothing says which is meant."""
        found = self._by_path.get((method, path), [])
        return found[0] if len(found) == 1 and not found[0].tool.moves_page else None

    def read(self, path: Path) -> Endpoint | None:
        """A GET that a page may run without asking."""
        found = self.at("GET", path)
        return found if found and found.tool.risk == "read" else None

    def read_of_kind(self, start: Path, kind: str) -> Endpoint | None:
        """The read of one object in the collection of that kind right below `start`."""
        path = self._items.get((start, kind))
        return self.read(path) if path else None


def arguments_for(other: Endpoint, values: Sequence[Field], of: Endpoint) -> dict[str, str] | None:
    """Fills the path of `other` with `values` in order, and its required query from `of` by name.

    None if it requires anything else. Placeholders that come after the values are left unfilled.
    """
    if len(other.address) != len(other.placeholders) or len(of.address) != len(of.placeholders):
        return None
    if any(map(are_different_keys, other.address, values)):
        return None
    filled = {theirs.path: ours.path for theirs, ours in zip(other.address, values, strict=False)}
    required: Any = other.tool.arguments.get("required", [])
    for name in required:
        if name in other.query and name in of.query and of.query[name].is_required:
            filled[name] = name
        elif all(name != field.path for field in other.address):
            return None
    return filled
