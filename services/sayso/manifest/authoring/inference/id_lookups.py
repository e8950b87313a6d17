"""Infers `lookups`: for an argument that holds an id, the GET that takes that id."""

from collections.abc import Iterator

from sayso.contracts.manifest import Lookup, Preview
from sayso.manifest.authoring.inference.endpoints import (
    ITEM,
    Endpoint,
    Endpoints,
    Path,
    arguments_for,
)
from sayso.manifest.authoring.inference.identifiers import IDS, NUMBERS, key_word, name_field
from sayso.manifest.authoring.inference.shapes import Field
from sayso.manifest.authoring.inference.words import singular, words

# An argument such as `key_id` seldom means the API's own collection of that name.
_VAGUE = {"key", "token", "client", "request", "source", "target", "type", "item", "object"}


def lookups_of(write: Endpoint, endpoints: Endpoints, preview: Preview | None) -> dict[str, Lookup]:
    if write.tool.risk == "read" or len(write.address) != len(write.placeholders):
        return {}
    found = dict(_in_path(write, endpoints, preview))
    for change in write.changes:
        if lookup := _in_body(change, write, endpoints):
            found[change.path] = lookup
    return found


def _in_path(
    write: Endpoint, endpoints: Endpoints, preview: Preview | None
) -> Iterator[tuple[str, Lookup]]:
    """`POST /books/{id}/loans` finds its book at `GET /books/{id}`."""
    # A preview at the same path names the last one already.
    for end in range(1, len(write.path) + (not preview)):
        path = write.path[:end]
        values = write.address[: _placeholders(path)]
        read = endpoints.read(path) if path[-1] == ITEM and _is_opaque(values[-1]) else None
        if read and (lookup := _lookup(read, values, write)):
            yield values[-1].path, lookup


def _in_body(change: Field, write: Endpoint, endpoints: Endpoints) -> Lookup | None:
    """`shelf_id` finds `GET /shelves/{id}`, under the longest start of the tool's own path."""
    is_list = "array" in change.shape.types
    value = change.shape.items if is_list else change.shape
    named = words(change.name)
    has_suffix = singular("".join(named[-1:])) in (*IDS, *NUMBERS)
    stem = named[:-1] if has_suffix else named
    kind = singular(" ".join(stem))
    is_count = not is_list and kind != " ".join(stem)
    if not kind or kind in _VAGUE or is_count or not value.types & {"number", "string"}:
        return None
    # Text with no word about it may be a name as well as an id.
    word = key_word(change) or ("id" if value.types == {"number"} else None)
    if word not in (*IDS, *NUMBERS) or value.keyword("enum"):
        return None
    for end in reversed(range(len(write.path))):
        start = write.path[:end]
        if (read := endpoints.read_of_kind(start, kind)) and read.address:
            theirs = key_word(read.address[-1]) or "id"
            # `issue_id` does not fit `/issues/{number}`.
            if theirs == word or {theirs, word} <= set(IDS):
                return _lookup(read, [*write.address[: _placeholders(start)], change], write)
            return None
    return None


def _lookup(read: Endpoint, values: list[Field], write: Endpoint) -> Lookup | None:
    arguments, name = arguments_for(read, values, write), name_field(read.returned, read.kind)
    return (
        Lookup(tool=read.tool.name, arguments=arguments, name=name) if arguments and name else None
    )


def _is_opaque(argument: Field) -> bool:
    """Whether the value tells people nothing, unlike a name."""
    return argument.shape.types == {"number"} or key_word(argument) in (*IDS, *NUMBERS)


def _placeholders(path: Path) -> int:
    return "".join(path).count(ITEM)
